tare_program(threads_cases cases.c)
foreach(script all loops libraries guest_all)
  tare_script_test(${script})
endforeach()
# A sanitizer's own memory faults too, and only its compiler can link its library.
set_tests_properties(threads/all threads/loops threads/libraries PROPERTIES LABELS unsanitized)
