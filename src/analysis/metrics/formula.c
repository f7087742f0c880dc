#include "analysis/metrics/formula.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    struct tare_formula *formula;
    const char *at, *error;
    int depth;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/* A hyphen between two words belongs to the name, as in branch-misses. */
static size_t bare_name_size(const char *text)
{
    size_t size = 0;
    if (!is_letter(*text))
        return 0;
    for (char c; (c = text[size]); size++) {
        bool joins = c == '-' && is_letter(text[size + 1]);
        if (!is_letter(c) && !is_digit(c) && c != '.' && c != ':' && !joins)
            break;
    }
    return size;
}

/* Gives the size of the name that `text` starts with, its brackets included, or 0. */
static size_t scan_name(const char *text, struct tare_formula_input *input)
{
    if (*text != '[') {
        *input = (struct tare_formula_input){text, bare_name_size(text)};
        return input->size;
    }
    *input = (struct tare_formula_input){text + 1, strcspn(text + 1, "]")};
    return input->size && input->name[input->size] ? input->size + 2 : 0;
}

static size_t scan_number(const char *text)
{
    size_t size = strspn(text, "0123456789.");
    if (size && (text[size] == 'e' || text[size] == 'E')) {
        size_t digits = size + 1 + (text[size + 1] == '-' || text[size + 1] == '+');
        if (is_digit(text[digits]))
            size = digits + strspn(text + digits, "0123456789");
    }
    return size;
}

static size_t find_input(const struct tare_formula *formula, struct tare_formula_input input)
{
    size_t i = 0;
    while (i < formula->input_count &&
           (formula->inputs[i].size != input.size ||
            memcmp(formula->inputs[i].name, input.name, input.size) != 0))
        i++;
    return i;
}

static char peek(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t");
    if (parser->error)
        return '\0';
    return *parser->at;
}

static void refuse(struct parser *parser, const char *error)
{
    if (!parser->error)
        parser->error = error;
}

static void emit(struct parser *parser, struct tare_formula_step step)
{
    if (parser->formula->step_count == TARE_FORMULA_STEPS)
        refuse(parser, "the formula has more than 32 terms and operators");
    else
        parser->formula->steps[parser->formula->step_count++] = step;
}

static void parse_number(struct parser *parser, size_t size)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = NULL;
    double constant = c_locale ? strtod_l(parser->at, &end, c_locale) : NAN;
    if (c_locale)
        freelocale(c_locale);
    if (end != parser->at + size || !isfinite(constant)) {
        refuse(parser, "this is not a number");
        return;
    }
    emit(parser, (struct tare_formula_step){.operation = 'c', .constant = constant});
    parser->at = end;
}

static void parse_name(struct parser *parser)
{
    struct tare_formula *formula = parser->formula;
    struct tare_formula_input input;
    size_t size = scan_name(parser->at, &input), place = find_input(formula, input);
    if (size == 0) {
        refuse(parser,
               *parser->at == '[' ? "expected a name and ]" : "expected an event or a number");
    } else if (place == TARE_FORMULA_INPUTS) {
        refuse(parser, "the formula has more than 8 events");
    } else {
        if (place == formula->input_count)
            formula->inputs[formula->input_count++] = input;
        emit(parser, (struct tare_formula_step){.operation = 'i', .input = (unsigned char)place});
        parser->at += size;
    }
}

static void parse_sum(struct parser *parser);

static void parse_term(struct parser *parser)
{
    char first = peek(parser);
    if (++parser->depth > TARE_FORMULA_STEPS) {
        refuse(parser, "the formula nests too deeply");
    } else if (first == '-') {
        parser->at++;
        parse_term(parser);
        emit(parser, (struct tare_formula_step){.operation = 'n'});
    } else if (first == '(') {
        parser->at++;
        parse_sum(parser);
        if (peek(parser) == ')')
            parser->at++;
        else
            refuse(parser, "expected )");
    } else if (scan_number(parser->at)) {
        parse_number(parser, scan_number(parser->at));
    } else {
        parse_name(parser);
    }
    parser->depth--;
}

static void parse_chain(struct parser *parser, const char *operators,
                        void (*parse_operand)(struct parser *))
{
    parse_operand(parser);
    for (char operation; (operation = peek(parser)) && strchr(operators, operation);) {
        parser->at++;
        parse_operand(parser);
        emit(parser, (struct tare_formula_step){.operation = operation});
    }
}

static void parse_product(struct parser *parser)
{
    parse_chain(parser, "*/", parse_term);
}

static void parse_sum(struct parser *parser)
{
    parse_chain(parser, "+-", parse_product);
}

const char *tare_formula_parse(struct tare_formula *formula, const char *text, size_t *place)
{
    formula->text = text;
    formula->input_count = formula->step_count = 0;
    struct parser parser = {.formula = formula, .at = text};
    parse_sum(&parser);
    if (peek(&parser))
        refuse(&parser, "expected + - * or /");
    if (formula->input_count == 0)
        refuse(&parser, "the formula names no event");
    if (place)
        *place = (size_t)(parser.at - text);
    return parser.error;
}

static double operate(char operation, double left, double right)
{
    switch (operation) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        /* A net count can be below zero, and a ratio to it means nothing. */
        return right > 0 ? left / right : NAN;
    }
}

double tare_formula_evaluate(const struct tare_formula *formula, const double *values,
                             const unsigned char *places)
{
    double below[TARE_FORMULA_STEPS], top = NAN;
    size_t depth = 0;
    for (size_t i = 0; i < formula->step_count; i++) {
        const struct tare_formula_step *step = &formula->steps[i];
        if (step->operation == 'i' || step->operation == 'c') {
            below[depth++] = top;
            top = step->operation == 'i' ? values[places[step->input]] : step->constant;
        } else if (step->operation == 'n') {
            top = -top;
        } else if (depth > 0) {
            top = operate(step->operation, below[--depth], top);
        }
    }
    return isfinite(top) ? top : NAN;
}

char *tare_formula_spell(const struct tare_formula *formula, const char *const *names)
{
    char *text = NULL;
    size_t text_size;
    FILE *stream = open_memstream(&text, &text_size);
    if (!stream)
        return NULL;
    for (const char *at = formula->text; *at;) {
        struct tare_formula_input input;
        size_t size = scan_name(at, &input);
        if (size) {
            const char *name = names[find_input(formula, input)];
            fprintf(stream, *name && !name[bare_name_size(name)] ? "%s" : "[%s]", name);
        } else {
            size = scan_number(at) ?: 1;
            fwrite(at, 1, size, stream);
        }
        at += size;
    }
    fclose(stream);
    return text;
}
