! usage: wasteful text|binary|across
program wasteful
  implicit none
  real, save :: grid(1500, 1500)
  character(8) :: habit
  real :: now
  integer :: i
  call get_command_argument(1, habit)
  grid(:, 1) = 0.37
  open (10, file='/dev/null', form=merge('formatted  ', 'unformatted', habit == 'text'))
  now = 0
  do while (now < 0.33)
    if (habit == 'across') call across(1501 - command_argument_count(), grid)
    do i = 1, 20000
      if (habit == 'text') write (10, '(es16.7)') grid(mod(i, 1000) + 1, 1)
      if (habit == 'binary') write (10) grid(1:200:2, 1)
    end do
    call cpu_time(now)
  end do
end program

subroutine across(n, grid)
  implicit none
  integer :: n, i, j
  real :: grid(n, n)
  do i = 1, n
    do j = 1, n
      grid(i, j) = grid(i, j) + 1
    end do
  end do
end subroutine
