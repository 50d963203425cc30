! Two threads share 400 million steps.
subroutine steps(n)
   integer :: n, i
   integer, volatile :: sink
   do i = 1, n
      sink = i
   end do
end subroutine

subroutine opener()
   integer :: i
!$omp parallel do num_threads(2)
   do i = 1, 400
      call steps(1000000)
   end do
end subroutine

program openmp
   call opener()
   print *, 'done'
end program
