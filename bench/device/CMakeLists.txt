tare_program(device_inputs inputs.c)
