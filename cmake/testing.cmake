# Tests are named AREA/NAME, after their folder. Exit status 77 is a skip.
enable_language(CXX)
# A test with tsan in its name runs one program, and also runs under ThreadSanitizer.
add_custom_target(tsan_programs)

set(TARE_EXPECTED_SKIPS "" CACHE FILEPATH "If set, only the tests that this file lists may skip")
if(TARE_EXPECTED_SKIPS)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${TARE_EXPECTED_SKIPS})
  string(JOIN | builds any ${TARE_SANITIZE})
  file(STRINGS ${TARE_EXPECTED_SKIPS} expected_skips REGEX "^[^# ]+ +(${builds}) +[^ ]")
  list(TRANSFORM expected_skips REPLACE " .*" "")
endif()

function(tare_register_test name)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_test(NAME ${area}/${name} COMMAND ${ARGN})
  set(environment TARE=$<TARGET_FILE:tare_command> TARE_SOURCE=${PROJECT_SOURCE_DIR}
      TARE_BUILD=${PROJECT_BINARY_DIR} TARE_SANITIZE=${TARE_SANITIZE})
  set_tests_properties(${area}/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
  if(NOT TARE_EXPECTED_SKIPS OR "${area}/${name}" IN_LIST expected_skips)
    set_tests_properties(${area}/${name} PROPERTIES SKIP_RETURN_CODE 77)
  else()
    set_tests_properties(${area}/${name} PROPERTIES FAIL_REGULAR_EXPRESSION " SKIPPED ]")
  endif()
  # These make builds of their own, so a sanitized or coverage run would only repeat them.
  if("${area}/${name}" MATCHES "/guest_|^install/|^bare/(riscv|cortex_m|builds)$")
    set_tests_properties(${area}/${name} PROPERTIES LABELS unsanitized)
  endif()
  if(name MATCHES tsan)
    add_dependencies(tsan_programs ${ARGV1})
  endif()
endfunction()

# tare_unit_test(NAME [MORE_SOURCES...]): NAME.c is a cmocka program that sees tare's internals.
function(tare_unit_test name)
  get_filename_component(area ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_executable(${area}_${name} ${name}.c ${ARGN})
  target_include_directories(${area}_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${area}_${name} PRIVATE tare_internal cmocka)
  tare_register_test(${name} ${area}_${name})
endfunction()

# tare_script_test(NAME): NAME.sh uses tare from outside, with the checks in tests/check.sh.
function(tare_script_test name)
  tare_register_test(${name} bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
endfunction()

# tare_program(NAME SOURCES...): a program as a user would build it, left in BUILD/programs.
function(tare_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE tare_flags tare Threads::Threads m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endfunction()
