tare_program(multiplexing multiplexing.c)
