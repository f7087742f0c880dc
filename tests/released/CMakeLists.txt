tare_script_test(profiles)

# A target's own folders come before its libraries', so this sees the release's headers.
tare_program(released_program program.c)
target_include_directories(released_program PRIVATE 0.1/include)
tare_script_test(program)
tare_script_test(firmware)
set_tests_properties(released/firmware PROPERTIES LABELS unsanitized)
