foreach(name known functions)
  tare_program(regions_${name} ${name}.c)
  tare_program(regions_${name}_unoptimized ${name}.c)
  target_compile_options(regions_${name}_unoptimized PRIVATE -O0)
endforeach()
tare_program(regions_cases cases.c)
tare_program(regions_hostile hostile.c)
tare_program(regions_locks locks.c)
tare_program(regions_cxx scopes.cpp)
tare_program(regions_server server.c)

# One plugin with each library, for a host that knows nothing of tare.
foreach(library tare tare_static)
  add_library(regions_plugin_${library} MODULE plugin.c)
  target_link_libraries(regions_plugin_${library} PRIVATE tare_flags ${library})
  set_target_properties(regions_plugin_${library} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()
add_executable(regions_plugin_host plugin_host.c)
target_link_libraries(regions_plugin_host PRIVATE tare_flags Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(regions_plugin_host PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

tare_unit_test(tracker)
tare_unit_test(fed_page)
tare_unit_test(damaged_store)
tare_unit_test(last_error)
target_link_options(regions_last_error PRIVATE LINKER:--wrap=malloc,--wrap=pthread_key_create)
tare_register_test(server_tsan regions_server)
foreach(script counts settings survival locks system_calls linking simulated_functions guest_counts
        guest_turns)
  tare_script_test(${script})
endforeach()
set_tests_properties(regions/linking regions/simulated_functions PROPERTIES LABELS unsanitized)
