# The engine of --simulate: a static program that holds Valgrind's core, and so needs no Valgrind to
# run. It alone is under the GPL.
if(NOT TARE_COMMAND)
  return()
endif()

# The command finds it from its own place, in the build tree as in any prefix.
set(engine_folder ${CMAKE_INSTALL_LIBEXECDIR}/tare)
file(RELATIVE_PATH engine_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/tare)
set_property(SOURCE tool/simulate/engine.c APPEND PROPERTY
  COMPILE_DEFINITIONS TARE_ENGINE="${engine_from_command}/tare-engine")

pkg_check_modules(VALGRIND QUIET valgrind>=3.18)
if(VALGRIND_FOUND)
  pkg_get_variable(valgrind_arch valgrind arch)
endif()
set(valgrind_arch_of_x86_64 amd64)
set(valgrind_arch_of_aarch64 arm64)
set(valgrind_archives ${VALGRIND_LIBRARY_DIRS}/lib@-${valgrind_arch}-linux.a)
string(REPLACE @ coregrind valgrind_core ${valgrind_archives})
if(NOT EXISTS ${valgrind_core} OR
   NOT valgrind_arch STREQUAL "${valgrind_arch_of_${CMAKE_SYSTEM_PROCESSOR}}")
  message(STATUS "Without Valgrind's development files for x86-64 or arm64, --simulate is left out")
  return()
endif()

file(GLOB engine_sources CONFIGURE_DEPENDS engine/*.c)
add_executable(tare_engine ${engine_sources})
# It has no C library, so sanitizers and coverage cannot be built in.
set_target_properties(tare_engine PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS ""
  POSITION_INDEPENDENT_CODE OFF OUTPUT_NAME tare-engine
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${engine_from_command})
target_include_directories(tare_engine SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(tare_engine PRIVATE VGA_${valgrind_arch}=1 VGO_linux=1
  VGP_${valgrind_arch}_linux=1 VGPV_${valgrind_arch}_linux_vanilla=1)
target_compile_options(tare_engine PRIVATE -O2 -fno-pie -fno-stack-protector -fno-strict-aliasing
  -fno-builtin -fomit-frame-pointer -fno-sanitize=all -U_FORTIFY_SOURCE
  $<$<STREQUAL:${valgrind_arch},arm64>:-mno-outline-atomics>)
# Valgrind's own tools load at 0x58000000. Up here, a program's bss has room for 1.8 GB.
target_link_options(tare_engine PRIVATE -static -no-pie -nodefaultlibs -nostartfiles -fno-sanitize=all
  "LINKER:-u,_start" "LINKER:-Ttext-segment=0x78000000")
foreach(function sanityCheckIRSB isFlatIRSB do_deadcode_BB cprop_BB
        vgPlain_getenv vgPlain_di_notify_mmap vgModuleLocal_read_callframe_info_dwarf3
        vgModuleLocal_read_debuginfo_dwarf3
        vgModuleLocal_am_barf_toolow vgModuleLocal_create_sched_lock vgModuleLocal_destroy_sched_lock
        vgModuleLocal_acquire_sched_lock vgModuleLocal_release_sched_lock
        vgModuleLocal_get_sched_lock_owner)
  target_link_options(tare_engine PRIVATE "LINKER:--wrap=${function}")
endforeach()
string(REPLACE @ vex valgrind_vex ${valgrind_archives})
string(REPLACE @ gcc-sup valgrind_support ${valgrind_archives})
target_link_libraries(tare_engine PRIVATE tare_flags ${valgrind_core} ${valgrind_vex} gcc ${valgrind_support})
add_dependencies(tare_command tare_engine)

if(TARE_INSTALL)
  install(TARGETS tare_engine DESTINATION ${engine_folder})
  install(FILES engine/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME ENGINE.md)
endif()
