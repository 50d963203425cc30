program enters
  call fill(x)
  call fill(x)
  do i = 1, 5
    call spin(x)
  end do
end program
