      program fixed
      real x
      x = 1
      do i = 1, 100
         call advance(x)
      end do
      print *, x
      end
