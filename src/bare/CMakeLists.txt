# tare for firmware. It needs only a C compiler, so a cross project can use this folder alone:
#
#   add_subdirectory(tare/src/bare tare)
#   target_compile_definitions(tare_bare PRIVATE TARE_BARE_STATISTICS=1)
#   target_link_libraries(firmware PRIVATE tare::bare)
cmake_minimum_required(VERSION 3.13)

get_filename_component(tare_include ${CMAKE_CURRENT_LIST_DIR}/../../include ABSOLUTE)
file(GLOB tare_bare_sources ${CMAKE_CURRENT_LIST_DIR}/*.c)

# A static library, so that layers, handles and compat/perf.h are linked only when they are used.
add_library(tare_bare STATIC ${tare_bare_sources})
target_compile_features(tare_bare PRIVATE c_std_11)
target_compile_options(tare_bare PRIVATE -ffreestanding -ffunction-sections -fdata-sections)
target_compile_definitions(tare_bare PUBLIC TARE_BARE)
target_include_directories(tare_bare PUBLIC ${tare_include})
add_library(tare::bare ALIAS tare_bare)

# The same, and #include "perf.h" finds tare's.
add_library(tare_perf INTERFACE)
target_include_directories(tare_perf INTERFACE ${tare_include}/tare/compat)
target_link_libraries(tare_perf INTERFACE tare_bare)
add_library(tare::perf ALIAS tare_perf)
