cmake_minimum_required(VERSION 3.18)
project(tare VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Performance counters that say what they cover and what they cost")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" TARE_TOP_LEVEL)
option(TARE_COMMAND "Build the tare command" ${TARE_TOP_LEVEL})
option(TARE_TESTS "Build the tests, examples and benchmarks" OFF)
option(TARE_WERROR "Treat warnings as errors" OFF)
if(TARE_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# How the project's own code is compiled.
add_library(tare_flags INTERFACE)
target_include_directories(tare_flags INTERFACE include src)
target_compile_definitions(tare_flags INTERFACE _GNU_SOURCE TARE_VERSION="${PROJECT_VERSION}")
target_compile_options(tare_flags INTERFACE
  -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wpointer-arith
  $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
  $<$<BOOL:${TARE_WERROR}>:-Werror>)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/(bare|bench)/[^/]*$")
add_library(tare_objects OBJECT ${library_sources})
set_target_properties(tare_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
# A probe's cost is the product: it is optimised in a debug build too, and keeps no frame.
file(GLOB hot_path src/linux/regions/probe*.c src/core/*.c)
set_source_files_properties(${hot_path} PROPERTIES
  COMPILE_OPTIONS "-O2;-fomit-frame-pointer;-fno-stack-protector")
# Counters wrap, and so may sums over a store that its program damaged.
file(GLOB wrapping src/core/*.c src/model/region*.c src/linux/regions/*.c
     tool/launch/store.c tool/launch/relocate.c tool/launch/live/*.c)
set_property(SOURCE ${wrapping} APPEND PROPERTY COMPILE_OPTIONS -fwrapv)
set(library_dependencies PkgConfig::JANSSON Threads::Threads m ${CMAKE_DL_LIBS})
target_link_libraries(tare_objects PRIVATE tare_flags ${library_dependencies})

add_library(tare SHARED $<TARGET_OBJECTS:tare_objects>)
add_library(tare_static STATIC $<TARGET_OBJECTS:tare_objects>)
foreach(library tare tare_static)
  target_link_libraries(${library} PRIVATE ${library_dependencies})
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tare)
  add_library(tare::${library} ALIAS ${library})
endforeach()
set_target_properties(tare PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# nodelete: probes and thread-exit handlers point into the library, so dlclose must leave it mapped.
target_link_options(tare PRIVATE
  "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/libtare.map" "LINKER:-z,nodelete"
  "LINKER:-z,now" "LINKER:--gc-sections")

# libtare-bench needs libtare's internals, so it holds a copy. The command links the conductor too.
file(GLOB bench_sources CONFIGURE_DEPENDS src/bench/*.c)
list(FILTER bench_sources EXCLUDE REGEX "/(main|simulated).c$")
add_library(tare_bench_objects OBJECT ${bench_sources})
add_library(tare_bench STATIC src/bench/main.c src/bench/simulated.c
            $<TARGET_OBJECTS:tare_bench_objects> $<TARGET_OBJECTS:tare_objects>)
set_target_properties(tare_bench_objects tare_bench PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(tare_bench PROPERTIES OUTPUT_NAME tare-bench EXPORT_NAME bench)
target_link_libraries(tare_bench_objects PRIVATE tare_flags)
target_link_libraries(tare_bench PRIVATE $<BUILD_INTERFACE:tare_flags> ${library_dependencies})
target_include_directories(tare_bench INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
add_library(tare::bench ALIAS tare_bench)

if(TARE_COMMAND)
  # All of the command but main(), so that tests can link it.
  file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS tool/*.c)
  list(FILTER command_sources EXCLUDE REGEX "/tool/cli/main.c$")
  add_library(tare_internal STATIC ${command_sources} $<TARGET_OBJECTS:tare_bench_objects>)
  target_include_directories(tare_internal PUBLIC tool)
  target_link_libraries(tare_internal PUBLIC tare_flags tare_static ${library_dependencies} csv yajl z elf)
  add_executable(tare_command tool/cli/main.c)
  target_link_libraries(tare_command PRIVATE tare_internal)
  set_target_properties(tare_command PROPERTIES OUTPUT_NAME tare RUNTIME_OUTPUT_DIRECTORY bin)
endif()

file(GLOB parts CONFIGURE_DEPENDS cmake/parts/*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()

if(TARE_TESTS)
  enable_testing()
  include(cmake/testing.cmake)
  file(GLOB areas CONFIGURE_DEPENDS
       examples/*/CMakeLists.txt bench/*/CMakeLists.txt tests/*/CMakeLists.txt)
  foreach(area ${areas})
    get_filename_component(area ${area} DIRECTORY)
    add_subdirectory(${area})
  endforeach()
endif()
