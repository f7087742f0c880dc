tare_unit_test(grammar fed.c)
tare_unit_test(machines fed.c)
tare_unit_test(hybrid fed.c work.c)
tare_unit_test(counters work.c)
tare_unit_test(threads work.c)
tare_unit_test(hardware work.c)

tare_script_test(commands)
tare_script_test(guest_events)
