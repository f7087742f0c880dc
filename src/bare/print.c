#include "print.h"

enum { LONGEST_TEXT = 96 };

void (*tare_put)(char);
static uint32_t checksum, run_number, place;

/* CRC-32, as in zlib. */
static void emit(char character)
{
    checksum ^= (unsigned char)character;
    for (int bit = 0; bit < 8; bit++)
        checksum = checksum >> 1 ^ (0xEDB88320 & -(checksum & 1));
    tare_put(character);
}

static void emit_hex(uint32_t value, int digits)
{
    while (digits--) {
        unsigned digit = value >> 4 * digits & 15;
        emit((char)(digit + (digit < 10 ? '0' : 'a' - 10)));
    }
}

uint64_t tare_divide(uint64_t *value, uint64_t divisor)
{
    uint64_t quotient = *value, remainder = 0;
    for (int bit = 0; bit < 64; bit++) {
        remainder = remainder << 1 | quotient >> 63;
        quotient <<= 1;
        if (remainder >= divisor) {
            remainder -= divisor;
            quotient |= 1;
        }
    }
    *value = quotient;
    return remainder;
}

void tare_print(const char *text)
{
    while (*text)
        emit(*text++);
}

void tare_print_number(int64_t value, int width)
{
    char text[21], *first = text + sizeof text;
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    *--first = '\0';
    do
        *--first = (char)('0' + tare_divide(&size, 10));
    while (size);
    if (value < 0)
        *--first = '-';
    for (width -= (int)(text + sizeof text - 1 - first); width > 0; width--)
        emit(' ');
    tare_print(first);
}

void tare_lines_begin(uint32_t run)
{
    run_number = run;
    place = 0;
}

void tare_line_begin(const char *kind)
{
    checksum = UINT32_MAX;
    tare_print("@tare1");
    tare_line_count(run_number);
    tare_line_count(place++);
    tare_line_text(kind);
}

void tare_line_text(const char *text)
{
    emit(' ');
    if (!text || !*text) {
        emit('%');
        return;
    }
    for (int i = 0; i < LONGEST_TEXT && text[i]; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte > ' ' && byte < 0x7f && byte != '%' && byte != '*' && byte != '@') {
            emit((char)byte);
        } else {
            emit('%');
            emit_hex(byte, 2);
        }
    }
}

void tare_line_number(int64_t value)
{
    emit(' ');
    tare_print_number(value, 0);
}

void tare_line_count(uint32_t value)
{
    tare_line_number(value);
}

void tare_line_end(void)
{
    uint32_t sum = ~checksum;
    tare_print(" *");
    emit_hex(sum, 8);
    emit('\n');
}
