# Not linked with tare: it decides whether tare's tests can run.
add_executable(machine_counts machine_counts.c)
target_link_libraries(machine_counts PRIVATE tare_flags)
set_target_properties(machine_counts PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)

tare_script_test(includes)
tare_script_test(skips)
