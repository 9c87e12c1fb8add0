/* Numbers as ECMAScript, and so RFC 8785, spells them. */
#ifndef JSON_NUMBER_H
#define JSON_NUMBER_H

#include "mcpsift/bytes.h"

struct number_text {
    char text[32];
};

/* The double that is nearest to a scanned number. */
double number_value(struct bytes literal);

/* The shortest spelling of a finite double, which lies in `room`. */
struct bytes number_spell(double value, struct number_text *room);

/*
 * The canonical spelling of a scanned number, in `literal` or in `room`. Absent if that would lose
 * something: for NaN, an infinity, or an integer literal that would be rounded.
 */
struct bytes number_respell(struct bytes literal, struct number_text *room);

#endif
