tare_program(messages messages.c)
