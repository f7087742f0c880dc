#pragma once

/* "2%", "2" or "+0.1%", and at least `least`. The error names `option`. */
int tare_option_percent(const char *option, const char *text, double least, double *percent);
