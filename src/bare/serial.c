#include "serial.h"

enum { LONGEST_TEXT = 96 };

struct tare_printer tare_printer;

/* CRC-32, as in zlib. */
static void emit(char character)
{
    uint32_t sum = tare_printer.checksum ^ (unsigned char)character;
    for (int bit = 0; bit < 8; bit++)
        sum = sum >> 1 ^ (0xEDB88320 & -(sum & 1));
    tare_printer.checksum = sum;
    tare_printer.put(character);
}

static void emit_hex(uint32_t value, int digits)
{
    if (digits > 1)
        emit_hex(value >> 4, digits - 1);
    value &= 15;
    emit((char)(value + (value < 10 ? '0' : 'a' - 10)));
}

uint32_t tare_divide(uint64_t *value, uint32_t divisor)
{
    uint64_t quotient = *value;
    uint32_t remainder = 0;
    for (int bit = 0; bit < 64; bit++) {
        remainder = remainder << 1 | (uint32_t)(quotient >> 63);
        quotient <<= 1;
        if (remainder >= divisor) {
            remainder -= divisor;
            quotient |= 1;
        }
    }
    *value = quotient;
    return remainder;
}

uint64_t tare_mean(uint64_t total, uint64_t calls)
{
    for (; calls >> 31; calls >>= 1)
        total >>= 1;
    tare_divide(&total, (uint32_t)calls);
    return total;
}

void tare_print(const char *text)
{
    while (*text)
        emit(*text++);
}

static void emit_digits(uint64_t size)
{
    char digit = (char)('0' + tare_divide(&size, 10));
    if (size)
        emit_digits(size);
    emit(digit);
}

static void emit_number(int64_t value)
{
    if (value < 0)
        emit('-');
    emit_digits(value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void tare_print_number(int64_t value, int width)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    width -= value < 0;
    do {
        tare_divide(&size, 10);
        width--;
    } while (size);
    while (width-- > 0)
        emit(' ');
    emit_number(value);
}

void tare_print_bounds(const char *unit, int64_t count, const struct tare_bounds *bounds)
{
    if (!tare_needs_bounds(count, bounds))
        return;
    tare_print(tare_is_swamped(bounds) ? "  probe-dominates: between " : "  between ");
    tare_print_number(bounds->low, 0);
    tare_print(" and ");
    tare_print_number(bounds->high, 0);
    emit(' ');
    tare_print(unit);
}

void tare_line_begin(const char *kind)
{
    tare_printer.checksum = UINT32_MAX;
    tare_print("@tare1");
    tare_line_count(tare_printer.run);
    tare_line_count(tare_printer.place++);
    tare_line_text(kind);
}

void tare_line_text(const char *text)
{
    emit(' ');
    if (!text || !*text) {
        emit('%');
        return;
    }
    for (int left = LONGEST_TEXT; *text && left; left--, text++) {
        unsigned char byte = (unsigned char)*text;
        /* Escaping all up to '*' covers space and '%' too, in one comparison. */
        if (byte > '*' && byte < 0x7f && byte != '@') {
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
    emit_number(value);
}

void tare_line_count(uint32_t value)
{
    tare_line_number(value);
}

void tare_line_end(void)
{
    uint32_t sum = ~tare_printer.checksum;
    tare_print(" *");
    emit_hex(sum, 8);
    emit('\n');
}
