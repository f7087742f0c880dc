# The firmware files are compiled by the firmware's own build, so they are installed as source: one
# folder, laid out as in the repository, to copy or to add_subdirectory(.../src/bare).
if(NOT TARE_INSTALL)
  return()
endif()
set(firmware_folder ${CMAKE_INSTALL_DATADIR}/tare/firmware)
install(DIRECTORY src/bare DESTINATION ${firmware_folder}/src COMPONENT firmware PATTERN .* EXCLUDE)
install(FILES src/core/histogram.h src/core/bounds.h DESTINATION ${firmware_folder}/src/core COMPONENT firmware)
install(FILES include/tare.h DESTINATION ${firmware_folder}/include COMPONENT firmware)
install(FILES include/tare/bare.h include/tare/freertos.h include/tare/tflm.h DESTINATION ${firmware_folder}/include/tare COMPONENT firmware)
install(DIRECTORY include/tare/compat DESTINATION ${firmware_folder}/include/tare COMPONENT firmware)
install(FILES LICENSE DESTINATION ${firmware_folder} COMPONENT firmware)
