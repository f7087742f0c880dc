if(TARE_INSTALL)
  foreach(test consumers no_valgrind packages symbols completions)
    tare_script_test(${test})
  endforeach()
  # Both write install_manifest.txt in the build folder.
  set_tests_properties(install/consumers install/packages PROPERTIES RESOURCE_LOCK install)
endif()
