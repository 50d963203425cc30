c     Stacks traces after normal moveout. The last rank is given the
c     most traces, so the report shows the others waiting for it.
      program stack
      implicit none
      include 'mpif.h'
      integer nt, share
      parameter (nt = 4000, share = 8000)
      real trace(nt), part(nt), total(nt)
      integer rank, status, i

      call mpi_init(status)
      call mpi_comm_rank(mpi_comm_world, rank, status)
      do i = 1, nt
         trace(i) = sin(0.05 * i)
         part(i) = 0
      end do
      do i = 1, share * (2 * rank + 1)
         call nmoadd(trace, part, nt, 0.1 * i)
      end do
      call mpi_reduce(part, total, nt, mpi_real, mpi_sum, 0,
     &                mpi_comm_world, status)
      if (rank .eq. 0) print *, 'middle sample:', total(nt / 2)
      call mpi_finalize(status)
      end
