# Gives tare::tare, tare::tare_static and tare::bench. The last two need Jansson's development files.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(JANSSON QUIET IMPORTED_TARGET jansson)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/tare-targets.cmake)
