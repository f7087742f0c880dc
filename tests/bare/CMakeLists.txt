if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/src/bare bare)
target_compile_definitions(tare_bare PRIVATE TARE_BARE_USER_SOURCE TARE_BARE_COUNTERS=2
                           TARE_BARE_STATISTICS=1 TARE_BARE_REGIONS=20 TARE_BARE_LAYERS=4)
target_link_libraries(tare_bare PRIVATE tare_flags)
add_executable(firmware_scenes scenes.c)
target_link_libraries(firmware_scenes PRIVATE tare::bare tare_flags)

add_executable(rv32_core core/main.c core/machine.c core/execute.c core/compressed.c)
target_link_libraries(rv32_core PRIVATE tare_flags elf)
set_target_properties(firmware_scenes rv32_core
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

foreach(test scenes logs damage riscv cortex_m builds core caches perf tasks)
  tare_script_test(${test})
endforeach()
