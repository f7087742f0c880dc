# A user's project in one LANGUAGE. It fetches tare from REPOSITORY, or else finds it installed.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES ${LANGUAGE})

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(tare GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(tare)
else()
  find_package(tare 0.1 REQUIRED)
endif()

set_source_files_properties(app.c PROPERTIES LANGUAGE ${LANGUAGE})
add_executable(shared app.c)
target_link_libraries(shared PRIVATE tare::tare)
add_executable(static app.c)
target_link_libraries(static PRIVATE tare::tare_static)
