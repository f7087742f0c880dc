/* --pin: keeping commands to some CPUs. */
#pragma once

/* Whether every CPU of a list such as "0-3,8" is there and allowed. */
int tare_pin_check(const char *list);
/* Holds for tare and for all that it starts from now on. */
int tare_pin(const char *list);
