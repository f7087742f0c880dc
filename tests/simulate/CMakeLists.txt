tare_unit_test(sizes)
foreach(name commands functions gate guest_engine large oracle refusals regions repeats)
  tare_script_test(${name})
endforeach()

# For the guest, which has no compiler.
if(CMAKE_CROSSCOMPILING)
  foreach(name calls chance regions work)
    tare_program(simulate_${name} ${name}.c)
  endforeach()
endif()

# The scripts build these with flags of their own. This only holds them to the project's warnings.
add_library(simulate_programs OBJECT bare.c calls.c chance.c large.c regions.c work.c)
target_link_libraries(simulate_programs PRIVATE tare_flags)
