tare_unit_test(profile)
