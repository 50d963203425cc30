! Contained procedures reach their host's variables through a static chain.
module kernels
   implicit none
contains
   ! As REPEAT_FOR in burn.h.
   subroutine burn(seconds)
      real, intent(in) :: seconds
      real :: start, now
      integer :: i
      integer(8) :: wall, rate, until
      integer, volatile :: sink
      call cpu_time(start)
      now = start
      do while (now - start < seconds)
         call system_clock(wall, rate)
         until = wall + int((seconds - (now - start))*rate, 8)
         do while (wall <= until)
            do i = 1, 300000
               sink = i
            end do
            call system_clock(wall)
         end do
         call cpu_time(now)
      end do
   end subroutine

   recursive subroutine host(depth, total)
      integer, value :: depth
      real(8), intent(inout) :: total
      real(8) :: scale
      integer :: i
      scale = sqrt(real(depth, 8))
      do i = 1, 20000
         call inner(i)
      end do
      if (depth > 1) call host(depth - 1, total)
      total = total + scale
   contains
      subroutine inner(step)
         integer, intent(in) :: step
         total = total + scale/step
      end subroutine
   end subroutine

   subroutine nap(n)
      integer, intent(in) :: n
      real, volatile :: scratch(n)
      scratch = 0
      call sleep(1)
      scratch = 1
   end subroutine
end module

program fortran
   use kernels
   implicit none
   real(8) :: total = 0
   character(16) :: ending
   call get_command_argument(1, ending)
   call host(1000, total)
   print '(z16)', total
   call burn(0.1)
   if (ending == 'nap') call nap(len_trim(ending)*100)
   if (ending == 'stop') stop 3
   if (ending == 'error') error stop 4
end program
