set_property(TARGET tare PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/libtare.map)

option(TARE_INSTALL "Add the install rules and packages" ${TARE_TOP_LEVEL})
if(NOT TARE_INSTALL)
  return()
endif()

install(TARGETS tare tare_static tare_bench EXPORT tare-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES docs/profile.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/tare)
if(TARE_COMMAND)
  install(TARGETS tare_command)
  set(data ${CMAKE_INSTALL_DATADIR})
  install(FILES completions/tare.bash DESTINATION ${data}/bash-completion/completions RENAME tare)
  install(FILES completions/tare.zsh DESTINATION ${data}/zsh/site-functions RENAME _tare)
  install(FILES completions/tare.fish DESTINATION ${data}/fish/vendor_completions.d)
endif()

# Both kinds of package file find the tree from their own place, so it can be moved.
include(CMakePackageConfigHelpers)
set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/tare)
write_basic_package_version_file(tare-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tare-targets NAMESPACE tare:: DESTINATION ${package_files})
install(FILES cmake/tare-config.cmake ${PROJECT_BINARY_DIR}/tare-config-version.cmake
        DESTINATION ${package_files})

file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# Programs remember where the library is, unless it goes where the loader looks anyway.
if(NOT CMAKE_INSTALL_PREFIX STREQUAL /usr)
  set(pc_rpath " -Wl,-rpath,\${libdir}")
endif()
configure_file(cmake/tare.pc.in tare.pc @ONLY)
configure_file(cmake/tare-bench.pc.in tare-bench.pc @ONLY)
# glibc aborts a -static-pie program that has a run path, and --static cannot take a flag away.
set(pc_rpath "")
configure_file(cmake/tare.pc.in tare-static.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tare.pc ${PROJECT_BINARY_DIR}/tare-static.pc
        ${PROJECT_BINARY_DIR}/tare-bench.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

find_program(SCDOC scdoc)
if(SCDOC)
  file(GLOB page_sources CONFIGURE_DEPENDS man/*.scd)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/man)
  foreach(source ${page_sources})
    get_filename_component(page ${source} NAME_WLE)
    string(REGEX MATCH "[0-9]$" section ${page})
    set(page ${PROJECT_BINARY_DIR}/man/${page})
    add_custom_command(OUTPUT ${page} COMMAND ${SCDOC} < ${source} > ${page} DEPENDS ${source})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
    list(APPEND pages ${page})
  endforeach()
  add_custom_target(tare_manual ALL DEPENDS ${pages})
else()
  message(WARNING "Without scdoc, no manual pages are installed")
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME tare-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The tare project")
set(CPACK_PACKAGE_DESCRIPTION
    "A C library and a command that count cycles, instructions, cache misses and
time for a region of code, a whole command, firmware or a network's layers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# libpfm4 is loaded on first need, so dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libpfm4)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libjansson-dev, lld")
include(CPack)
