tare_script_test(profiles)
