tare_program(demo demo.c)
target_link_libraries(demo PRIVATE z)
