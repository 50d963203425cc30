program tally
  use terms
  integer :: i, total
  total = 0
  do i = 0, last
    total = total + scale_c(i)
  end do
  print '(i0)', total
end program
