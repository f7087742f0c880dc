/* When counting is on: perf's -D and --control. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TARE_MOST_SWITCHES = 128 };

struct tare_control {
    bool given, starts_off;
    int64_t delay_ns; /* of a plain -D: intervals and time limits begin after it */
    int64_t switches[TARE_MOST_SWITCHES]; /* ascending ns: on, off, on and so on */
    int switch_count;
    int fd, ack_fd; /* or -1 */
    char line[64];  /* the request so far */
    unsigned length;
    char ignored[64]; /* the first that tare does not follow */
};

#define TARE_NO_CONTROL ((struct tare_control){.fd = -1, .ack_fd = -1})

/* "MS", "-1" or "FROM-TO,...". */
int tare_control_delay(struct tare_control *control, const char *text);
/* "fd:CTL[,ACK]" or "fifo:CTL[,ACK]". The descriptors stay open until exit. */
int tare_control_open(struct tare_control *control, const char *text);

enum tare_request {
    TARE_REQUEST_NONE,
    TARE_REQUEST_ENABLE,
    TARE_REQUEST_DISABLE,
    TARE_REQUEST_OTHER
};

/* The next whole request, without waiting. Acknowledge each when it has taken effect. */
enum tare_request tare_control_next(struct tare_control *control);
void tare_control_acknowledge(const struct tare_control *control);
