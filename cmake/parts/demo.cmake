# The demo alone, for those who have not installed what the tests need.
option(TARE_DEMO "Build the demo program" OFF)
if(TARE_DEMO AND NOT TARE_TESTS)
  include(${PROJECT_SOURCE_DIR}/cmake/testing.cmake)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/demo)
endif()
