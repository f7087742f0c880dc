# Not linked with libtare: nearly all of a run should be the loop.
add_executable(compare_spin spin.c)
target_link_libraries(compare_spin PRIVATE tare_flags)
set_target_properties(compare_spin PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
