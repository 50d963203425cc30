c     Adds one trace to the stack, corrected for its offset in samples.
      subroutine nmoadd(trace, stack, nt, offset)
      implicit none
      integer nt, i, j
      real trace(nt), stack(nt), offset, t

      do i = 1, nt
         t = sqrt(real(i)**2 + offset**2)
         j = int(t)
         if (j .lt. nt) then
            stack(i) = stack(i) + trace(j)
     &               + (t - j) * (trace(j + 1) - trace(j))
         end if
      end do
      end
