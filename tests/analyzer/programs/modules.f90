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

  ! Two threads share 0.3 s of CPU time, in the manner of REPEAT_FOR in burn.h.
  subroutine sweep()
    real :: start, now
    integer :: i
    integer(8) :: wall, rate, until
    call cpu_time(start)
    !$omp parallel num_threads(2) private(now, i, wall, rate, until)
    now = start
    do while (now < start + 0.3)
       call system_clock(wall, rate)
       until = wall + int((start + 0.3 - now)/2*rate, 8)
       do while (wall <= until)
          do i = 1, 300000
             if (sink < 0) stop
          end do
          call system_clock(wall)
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
