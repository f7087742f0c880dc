/* The rules by which numbers are written, as data: the page is handed this same table. */
#pragma once

#include <stdint.h>

/* A number smaller than `below` is written as a multiple of `per`. */
struct tare_band {
    double below, per;
    int decimals;
    char suffix[8];
};

enum { TARE_MOST_BANDS = 25 };

struct tare_notation {
    char name[8];
    double whole_below;                      /* smaller whole numbers get no decimals */
    struct tare_band bands[TARE_MOST_BANDS]; /* ascending; the unused ones are zero */
};

enum tare_notation_kind {
    TARE_NOTATION_COUNT,
    TARE_NOTATION_NS,
    TARE_NOTATION_BYTES,
    TARE_NOTATION_NJ,
    TARE_NOTATION_RATIO,
    TARE_NOTATION_SHARE,
    TARE_NOTATION_CHANGE,
    TARE_NOTATION_FACTOR,
    TARE_NOTATIONS
};
extern const struct tare_notation tare_notations[TARE_NOTATIONS];

/* A rise by this many percent or more is written as a factor. */
#define TARE_LEAST_FACTOR_PERCENT 900

struct tare_notated {
    char text[40];
};

/* "" if it is not finite, and "huge" beyond the last band. */
struct tare_notated tare_notate(double value, enum tare_notation_kind kind);
/* Digits in threes: "-1,260,412". */
struct tare_notated tare_notate_whole(int64_t value);
