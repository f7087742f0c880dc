# The rig answers x86-64 instructions. ThreadSanitizer does not let a library stand in for libc.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR TARE_SANITIZE STREQUAL thread)
  return()
endif()

add_library(fleet_rig MODULE rig/cpu.c rig/events.c rig/libc.c rig/scheduler.c)
target_link_libraries(fleet_rig PRIVATE tare_flags Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(fleet_rig PRIVATE LINKER:-z,initfirst)
set_target_properties(fleet_rig PROPERTIES C_VISIBILITY_PRESET hidden)
find_library(FLEET_LIBPFM libpfm.so.4 REQUIRED)
set(cpuid_sites ${CMAKE_CURRENT_BINARY_DIR}/cpuid-sites)
add_executable(fleet rig/fleet.c)
target_link_libraries(fleet PRIVATE tare_flags PkgConfig::JANSSON Threads::Threads)
target_compile_definitions(fleet PRIVATE FLEET_LIBRARY="$<TARGET_FILE:fleet_rig>"
                           FLEET_CPUID_SITES="${cpuid_sites}"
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

add_custom_command(OUTPUT ${cpuid_sites}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rig/find-cpuid.sh ${cpuid_sites} $<TARGET_FILE:tare_command>
          $<TARGET_FILE:tare> $<TARGET_FILE:fleet_bench> ${FLEET_LIBPFM}
  DEPENDS rig/find-cpuid.sh tare_command tare fleet_bench ${FLEET_LIBPFM} VERBATIM)
add_custom_target(fleet_cpuid_sites DEPENDS ${cpuid_sites})
add_dependencies(fleet fleet_cpuid_sites)

file(GLOB machines LIST_DIRECTORIES false CONFIGURE_DEPENDS
     RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/machines machines/*)
foreach(machine ${machines})
  tare_register_test(${machine} bash ${CMAKE_CURRENT_SOURCE_DIR}/every.sh ${machine})
endforeach()
tare_script_test(traps)
