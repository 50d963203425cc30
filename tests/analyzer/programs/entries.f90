subroutine fill(x)
  real :: x, start, now
  x = 0
  return
entry spin(x)
  call cpu_time(start)
  do
    do i = 1, 200000
      x = 0.5 * x + 1
    end do
    call cpu_time(now)
    if (now - start > 0.04) exit
  end do
end subroutine
