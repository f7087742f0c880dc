tare_unit_test(launch)
tare_unit_test(window)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  add_executable(stat_tiny tiny.c)
  target_compile_options(stat_tiny PRIVATE -fno-sanitize=all)
  target_link_options(stat_tiny PRIVATE -static -nostdlib -fno-sanitize=all)
  set_target_properties(stat_tiny PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endif()
tare_program(stat_work work.c)
tare_program(stat_denied denied.c)
tare_program(stat_server server.c)
tare_program(stat_functions functions.c)
target_link_libraries(stat_functions PRIVATE ${CMAKE_DL_LIBS})

foreach(test counts usage machines signals attach observer examples
             terminal perf_options like_perf guest_like_perf uprobes guest_uprobes live guest_live
             guest_counts guest_crowded guest_paranoid)
  tare_script_test(${test})
endforeach()
