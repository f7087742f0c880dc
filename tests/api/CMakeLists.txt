tare_unit_test(profile)
tare_unit_test(arguments)
tare_unit_test(memory failing_malloc.c)

set(headers api profile counters device)
list(TRANSFORM headers REPLACE .+ ${PROJECT_SOURCE_DIR}/include/tare/\\0.h)
if(NOT CMAKE_CROSSCOMPILING)
  tare_register_test(c89 ${CMAKE_C_COMPILER} -std=c89 -pedantic-errors -Wall -Wextra -Werror
                     -fsyntax-only -I${PROJECT_SOURCE_DIR}/include -x c ${headers})
endif()
