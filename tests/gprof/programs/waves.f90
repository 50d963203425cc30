! A module procedure, a contained one and an external one.
module waves
  real :: total = 0
contains
  subroutine step(n)
    integer, intent(in) :: n
    integer :: i
    do i = 1, n
      call add(real(i))
    end do
  contains
    subroutine add(x)
      real, intent(in) :: x
      total = total + x * n
    end subroutine
  end subroutine
end module

subroutine shot()
  use waves
  call step(3)
end subroutine

program survey
  integer :: i
  do i = 1, 4
    call shot()
  end do
end program
