tare_unit_test(findings)
tare_unit_test(merge)
tare_script_test(later)
