# Three builds of each: as it is, and with 2% and 0.5% more work.
find_package(benchmark QUIET)
foreach(steps 10000 10200 10050)
  add_executable(micro_ours_${steps} ours.c)
  target_link_libraries(micro_ours_${steps} PRIVATE tare_flags tare::bench)
  set(programs micro_ours_${steps})
  if(benchmark_FOUND AND NOT TARE_SANITIZE)
    add_executable(micro_peer_${steps} peer.cpp)
    target_link_libraries(micro_peer_${steps} PRIVATE benchmark::benchmark)
    list(APPEND programs micro_peer_${steps})
  endif()
  set_target_properties(${programs} PROPERTIES COMPILE_DEFINITIONS BUILT_STEPS=${steps}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/programs)
endforeach()
