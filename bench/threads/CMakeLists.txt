tare_program(bench_threads threads.c)
