! Regions from Fortran: gfortran -O2 regions.f90 $(pkg-config --libs tare) -Wl,-z,now
program regions
  use, intrinsic :: iso_c_binding, only: c_char, c_null_char, c_ptr
  implicit none

  interface
    type(c_ptr) function tare_region_get(name) bind(c)
      import :: c_char, c_ptr
      character(kind=c_char), intent(in) :: name(*)
    end function
    subroutine tare_region_begin(region) bind(c)
      import :: c_ptr
      type(c_ptr), value :: region
    end subroutine
    subroutine tare_region_end(region) bind(c)
      import :: c_ptr
      type(c_ptr), value :: region
    end subroutine
  end interface

  type(c_ptr) :: fill, smooth
  real, allocatable :: field(:)
  integer :: step

  fill = tare_region_get("fill"//c_null_char)
  smooth = tare_region_get("smooth"//c_null_char)
  allocate (field(2**18))

  call tare_region_begin(fill)
  field = 1
  call tare_region_end(fill)
  do step = 1, 16
    call tare_region_begin(smooth)
    field = 0.5*field + 1
    call tare_region_end(smooth)
  end do
  print *, sum(field)
end program
