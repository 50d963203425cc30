! Holds memory through ALLOCATE.
program memory
  real, allocatable :: field(:, :)
  allocate(field(1024, 4096)) ! /* allocate */
  call random_number(field)
  print *, maxval(field)
end program
