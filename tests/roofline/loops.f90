! A triad of 2 flops and 24 bytes for each element.
program loops
  implicit none
  real(8), allocatable :: a(:), b(:), c(:)
  integer :: n, i, pass

  n = 2003 + command_argument_count()
  allocate (a(n), b(n), c(n))
  call random_seed(put=[(i, i=1, 64)])
  call random_number(b)
  call random_number(c)
  do pass = 1, 200000
    !$omp parallel do if (pass < 0)
    do i = 1, n
      a(i) = b(i) + pass*c(i)
    end do
  end do
  print *, a(7)
end program loops
