# The rig answers x86-64 instructions. ThreadSanitizer does not let a library stand in for libc.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR TARE_SANITIZE STREQUAL thread)
  return()
endif()

add_library(fleet_rig MODULE rig/cpu.c rig/events.c rig/libc.c rig/scheduler.c)
target_link_libraries(fleet_rig PRIVATE tare_flags Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(fleet_rig PRIVATE LINKER:-z,initfirst)
set_target_properties(fleet_rig PROPERTIES C_VISIBILITY_PRESET hidden)
add_executable(fleet rig/fleet.c)
target_link_libraries(fleet PRIVATE tare_flags PkgConfig::JANSSON Threads::Threads)
target_compile_definitions(fleet PRIVATE FLEET_LIBRARY="$<TARGET_FILE:fleet_rig>"
                           FLEET_MACHINES="${CMAKE_CURRENT_SOURCE_DIR}/machines")
set_target_properties(fleet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
add_dependencies(fleet fleet_rig)
foreach(target fleet fleet_rig)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endforeach()
tare_program(fleet_work work.c ${PROJECT_SOURCE_DIR}/src/linux/events/workload.c)
tare_program(fleet_bench bench.c ${PROJECT_SOURCE_DIR}/src/linux/events/workload.c)
target_link_libraries(fleet_bench PRIVATE tare::bench)
# libtare.so comes first, as for code under test that has regions.
target_link_options(fleet_bench PRIVATE LINKER:--no-as-needed)

file(GLOB machines LIST_DIRECTORIES false CONFIGURE_DEPENDS
     RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/machines machines/*)
foreach(machine ${machines})
  tare_register_test(${machine} bash ${CMAKE_CURRENT_SOURCE_DIR}/every.sh ${machine})
endforeach()
tare_script_test(traps)
