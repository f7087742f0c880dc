tare_program(bench_intervals intervals.c)
