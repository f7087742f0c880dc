# Valgrind's client-request headers (BSD-style licence) serve every CPU, so a cross build takes the
# host's. They are copied so that no other host header comes with them.
find_path(CALLGRIND_HEADERS callgrind.h PATHS /usr/include /usr/local/include
          PATH_SUFFIXES valgrind CMAKE_FIND_ROOT_PATH_BOTH)
if(CALLGRIND_HEADERS)
  file(COPY ${CALLGRIND_HEADERS}/callgrind.h ${CALLGRIND_HEADERS}/valgrind.h
       DESTINATION ${PROJECT_BINARY_DIR}/client-requests/valgrind)
  target_include_directories(tare_objects SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/client-requests)
else()
  message(FATAL_ERROR "valgrind/callgrind.h was not found: install the valgrind package")
endif()
