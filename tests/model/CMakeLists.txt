tare_unit_test(merge)
