tare_script_test(input)
tare_script_test(imports)
