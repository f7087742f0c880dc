tare_script_test(page)
