tare_program(bindings_idle_threads idle_threads.c)
tare_script_test(guest_idle_threads)
# An interpreter or another compiler's program cannot load a sanitized library.
foreach(name python julia examples)
  tare_script_test(${name})
  set_tests_properties(bindings/${name} PROPERTIES LABELS unsanitized)
endforeach()
