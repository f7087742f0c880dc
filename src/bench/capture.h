/* Running another program for what it writes. */
#pragma once

struct tare_capture {
    char *const *argv;
    const char *folder; /* or NULL */
    int fd;             /* that it writes to; its other standard streams are /dev/null */
    int (*stop)(void);  /* may be NULL */
};

/* Gives the text, to be freed; or NULL if the program is absent, fails or takes too long. */
char *tare_capture(struct tare_capture capture);
