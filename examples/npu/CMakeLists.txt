tare_program(npu npu.c)
