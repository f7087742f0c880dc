tare_unit_test(change)
tare_unit_test(estimate)
