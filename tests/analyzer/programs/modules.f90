! Fortran names: module, contained and external procedures, and an OpenMP body.
module physics
  implicit none
  integer, volatile :: sink = 0
contains
  subroutine advance(n)
    integer, intent(in) :: n
    integer :: i
    do i = 1, n
       call inner(i)
    end do
    sink = sink + 1
  contains
    subroutine inner(k)
      integer, intent(in) :: k
      sink = sink + k + n
    end subroutine inner
  end subroutine advance

  subroutine sweep()
    real :: start, now
    integer :: i
    call cpu_time(start)
    !$omp parallel num_threads(2) private(now, i)
    now = start
    do while (now < start + 0.3)
       do i = 1, 300000
          if (sink < 0) stop
       end do
       call cpu_time(now)
    end do
    !$omp end parallel
  end subroutine sweep
end module physics

subroutine outside()
  use physics
  sink = sink + 1
end subroutine outside

program model
  use physics
  call advance(7)
  call outside()
  call sweep()
end program model
