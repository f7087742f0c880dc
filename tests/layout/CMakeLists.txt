foreach(name causes edits example fixes logs modelled targets usage)
  tare_script_test(${name})
endforeach()

# The scripts build these with flags of their own. This only holds them to the project's warnings.
add_library(layout_programs OBJECT kernels.c names.cpp)
target_link_libraries(layout_programs PRIVATE tare_flags)
