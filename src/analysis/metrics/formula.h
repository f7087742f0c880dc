/* Arithmetic over counters: 100 * branch-misses / branches. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TARE_FORMULA_INPUTS = 8, TARE_FORMULA_STEPS = 32 };

/* Points into the text that it was parsed from. */
struct tare_formula {
    const char *text;
    struct tare_formula_input {
        const char *name;
        size_t size;
    } inputs[TARE_FORMULA_INPUTS];
    struct tare_formula_step {
        char operation; /* + - * /, n to negate, i for an input, c for a constant */
        unsigned char input;
        double constant;
    } steps[TARE_FORMULA_STEPS]; /* in postfix order */
    size_t input_count, step_count;
};

/* Gives NULL, or what is wrong; `place` (unless NULL) is then where. */
const char *tare_formula_parse(struct tare_formula *formula, const char *text, size_t *place);

/* Input i is values[places[i]]. NAN where the result is undefined. */
double tare_formula_evaluate(const struct tare_formula *formula, const double *values,
                             const unsigned char *places);

/* The formula's text with names[i] for input i, to be freed; NULL if memory ran out. */
char *tare_formula_spell(const struct tare_formula *formula, const char *const *names);
