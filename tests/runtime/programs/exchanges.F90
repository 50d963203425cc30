! Two ranks, through the binding that a macro names. The two sends have stacks that differ only
! above the binding.
program exchanges
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(F08)
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
#if defined(HEADER)
  include 'mpif.h'
#endif
  integer :: rank, error, i
  real :: given(100), got(100)
  given = 1
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do i = 1, 7
    if (rank == 1) then
      if (i == 1) call sleep(1)
      call MPI_Send(given, 10, MPI_REAL, 0, 0, MPI_COMM_WORLD, error) ! long
      call MPI_Send(given, 1, MPI_REAL, 0, 0, MPI_COMM_WORLD, error) ! short
    else
      call MPI_Recv(got, 100, MPI_REAL, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! late
      call MPI_Recv(got, 100, MPI_REAL, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! prompt
    end if
  end do
  call MPI_Irecv(got, 100, MPI_REAL, 1 - rank, 1, MPI_COMM_WORLD, requests(1), error) ! posted
  call MPI_Isend(given, 3, MPI_REAL, 1 - rank, 1, MPI_COMM_WORLD, requests(2), error) ! started
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error) ! waited
  call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, got, 5, MPI_REAL, MPI_COMM_WORLD, error) ! gathered
  call MPI_Finalize(error)
end program
