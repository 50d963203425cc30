! Tasks that run after the procedure that made them has returned.
program tasks
  real :: sums(16)
  !$omp parallel num_threads(2)
  !$omp single
  call maker(sums)
  !$omp end single
  !$omp end parallel
  print *, sum(sums)
end program

subroutine maker(sums)
  real :: sums(16)
  do i = 1, 16
    !$omp task shared(sums) firstprivate(i)
    call work(sums(i))
    !$omp end task
  end do
end subroutine

subroutine work(x)
  x = 0
  do i = 1, 5000000
    x = 0.5*x + 1
  end do
end subroutine
