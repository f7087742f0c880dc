/* Sizes as people type them: "4096", "32K", "1.5 GiB". Every unit is a power of 1024. */
#pragma once

/* The bytes that `text` starts with, or NAN. `end` is left after the unit and any spaces. */
double tare_size_parse(const char *text, const char **end);
