tare_unit_test(sizes)
foreach(name commands gate refusals regions)
  tare_script_test(${name})
endforeach()

# The scripts build these with flags of their own. This only holds them to the project's warnings.
add_library(simulate_programs OBJECT regions.c work.c)
target_link_libraries(simulate_programs PRIVATE tare_flags)
