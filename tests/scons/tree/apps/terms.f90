module terms
  integer, parameter :: last = 9
  interface
    integer function scale_c(value) bind(c, name="scale")
      integer, value :: value
    end function
  end interface
end module
