#include "json/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LARGEST_EXACT (INT64_C(1) << 53)

/* 0.DIGITS times ten to the power of `point`. */
struct decimal {
    char digits[24];
    int count;
    int point;
};

/* When the digits and the power of ten are both exact as doubles, one division rounds correctly. */
static bool divide_exactly(struct bytes literal, double *value)
{
    bool negative = bytes_skip(&literal, "-");
    uint64_t digits = 0;
    double scale = 0;

    if (literal.size > DBL_DECIMAL_DIG)
        return false;

    for (size_t index = 0; index < literal.size; index++) {
        char byte = literal.data[index];

        if (byte != '.' && (byte < '0' || byte > '9'))
            return false;

        digits = byte == '.' ? digits : 10 * digits + (uint64_t)(byte - '0');
        scale = byte == '.' ? 1 : 10 * scale;
    }

    *value = (negative ? -1 : 1) * (double)digits / (scale > 0 ? scale : 1);
    return digits < UINT64_C(1) << DBL_MANT_DIG;
}

double number_value(struct bytes literal)
{
    double value;

    if (divide_exactly(literal, &value))
        return value;

    char *text = bytes_duplicate(literal);

    value = strtod(text, NULL);
    free(text);
    return value;
}

static bool try_decimal(double value, uint64_t digits, int exponent, struct decimal *decimal)
{
    char text[48];

    snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
    if (strtod(text, NULL) != value)
        return false;

    decimal->count = snprintf(decimal->digits, sizeof decimal->digits, "%" PRIu64, digits);
    decimal->point = decimal->count + exponent;
    while (decimal->digits[decimal->count - 1] == '0')
        decimal->digits[--decimal->count] = '\0';
    return true;
}

/* The fewest digits that read back as `value`, which is above zero. */
static struct decimal shortest_decimal(double value)
{
    struct decimal decimal;

    for (int precision = value < DBL_MIN ? 1 : DBL_DIG;; precision++) {
        char text[48];
        char *letter = text;
        uint64_t digits = 0;

        snprintf(text, sizeof text, "%.*e", precision - 1, value);
        for (; *letter != 'e'; letter++) {
            if (*letter >= '0' && *letter <= '9')
                digits = 10 * digits + (uint64_t)(*letter - '0');
        }

        int exponent = (int)strtol(letter + 1, NULL, 10) - (precision - 1);

        /* Above a power of two the doubles lie twice as far apart, so the farther one may fit. */
        if (try_decimal(value, digits, exponent, &decimal) ||
            try_decimal(value, digits + 1, exponent, &decimal))
            return decimal;
    }
}

static struct bytes spell_decimal(const struct decimal *decimal, bool negative,
                                  struct number_text *room)
{
    static const char zeros[] = "000000000000000000000";
    const char *sign = negative ? "-" : "";
    const char *digits = decimal->digits;
    int point = decimal->point;
    char *text = room->text;
    size_t limit = sizeof room->text;
    int size;

    if (point > 21 || point <= -6)
        size = snprintf(text, limit, "%s%c%s%.16se%+d", sign, digits[0], digits[1] ? "." : "",
                        digits + 1, (point - 1) % 1000);
    else if (point <= 0)
        size = snprintf(text, limit, "%s0.%.*s%.17s", sign, -point, zeros, digits);
    else if (point < decimal->count)
        size = snprintf(text, limit, "%s%.*s.%s", sign, point, digits, digits + point);
    else
        size = snprintf(text, limit, "%s%s%.*s", sign, digits, point - decimal->count, zeros);

    return (struct bytes){text, (size_t)size};
}

struct bytes number_spell(double value, struct number_text *room)
{
    if (value == 0)
        return BYTES("0");

    struct decimal decimal = shortest_decimal(fabs(value));

    return spell_decimal(&decimal, value < 0, room);
}

static struct bytes without_trailing_zeros(struct bytes digits)
{
    while (bytes_ends(digits, "0"))
        digits.size--;
    return digits;
}

/* A double holds any 15 digits, so a short fraction such as 42.50 needs no arithmetic. */
static struct bytes respell_short_fraction(struct bytes literal)
{
    if (literal.size > DBL_DIG + 1 || bytes_contains(literal, "0.000000"))
        return BYTES_ABSENT;

    literal = without_trailing_zeros(literal);
    if (bytes_ends(literal, "."))
        literal.size--;
    return bytes_is(literal, "-0") ? BYTES("0") : literal;
}

struct bytes number_respell(struct bytes literal, struct number_text *room)
{
    bool has_point = memchr(literal.data, '.', literal.size);
    bool has_exponent =
        memchr(literal.data, 'e', literal.size) || memchr(literal.data, 'E', literal.size);
    struct bytes quick =
        has_point && !has_exponent ? respell_short_fraction(literal) : BYTES_ABSENT;
    int64_t whole;

    if (quick.data)
        return quick;

    /* A double holds these exactly, and generated schemas are full of the largest. */
    if (bytes_to_integer(literal, &whole) && whole && whole >= -LARGEST_EXACT &&
        whole <= LARGEST_EXACT)
        return literal;

    double value = number_value(literal);

    if (!isfinite(value))
        return BYTES_ABSENT;
    if (has_point || has_exponent || value == 0)
        return number_spell(value, room);

    struct decimal decimal = shortest_decimal(fabs(value));
    struct bytes digits = bytes_from(literal, value < 0);

    if (digits.size != (size_t)decimal.point ||
        !bytes_is(without_trailing_zeros(digits), decimal.digits))
        return BYTES_ABSENT;
    return spell_decimal(&decimal, value < 0, room);
}
