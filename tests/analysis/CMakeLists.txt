tare_unit_test(audit)
tare_unit_test(metrics)
tare_script_test(guest_metrics)
tare_script_test(invariants)
