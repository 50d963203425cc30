module constants
  real, parameter :: decay = 0.999
end module

subroutine advance(x)
  use constants
  real :: x
  do i = 1, 100000
    x = x * decay + 1
  end do
end subroutine
