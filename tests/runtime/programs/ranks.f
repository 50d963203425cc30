C     Rank R works for 0.1 (1 + 2R) seconds, and then all meet.
      PROGRAM RANKS
      INCLUDE 'mpif.h'
      INTEGER RANK, IERR, I
      CHARACTER*8 MODE
      CALL GETARG(1, MODE)
      CALL MPI_INIT(IERR)
      CALL MPI_COMM_RANK(MPI_COMM_WORLD, RANK, IERR)
      DO 10 I = 1, 1 + 2*RANK
         CALL WORK
   10 CONTINUE
      CALL MPI_BARRIER(MPI_COMM_WORLD, IERR)
      IF (MODE .EQ. 'abort' .AND. RANK .EQ. 0) THEN
         CALL MPI_ABORT(MPI_COMM_WORLD, 7, IERR)
      ELSE IF (MODE .EQ. 'endless' .AND. RANK .EQ. 0) THEN
         PRINT '(A)', 'ready'
         CALL FLUSH(6)
   20    CALL WORK
         GO TO 20
      END IF
      CALL MPI_BARRIER(MPI_COMM_WORLD, IERR)
      CALL MPI_FINALIZE(IERR)
      END

      SUBROUTINE WORK
      REAL START, NOW
      INTEGER I, SINK
      VOLATILE SINK
      CALL CPU_TIME(START)
   10 DO 20 I = 1, 300000
         SINK = I
   20 CONTINUE
      CALL CPU_TIME(NOW)
      IF (NOW - START .LT. 0.1) GO TO 10
      END
