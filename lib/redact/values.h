/* Where a value in free text ends. Each function moves `rest` past what it takes. */
#ifndef REDACT_VALUES_H
#define REDACT_VALUES_H

#include "mcpsift/bytes.h"

/* Whether a quote comes first, or Python's `b`, `f`, `r` or `u` and then one. */
bool values_is_quoted(struct bytes text);

/* What lies between quotes, or else one word. */
struct bytes values_take(struct bytes *rest);

/* To the next blank, or to the end of the string that the value is in. */
struct bytes values_take_to_blank(struct bytes *rest);

/* Without the signs at its end that close a sentence, or a bracket that `before` opened. */
struct bytes values_without_closing(struct bytes value, struct bytes before);

/* To the end of the line, or to `quote` unless that is NUL. */
struct bytes values_take_line(struct bytes *rest, char quote);

/* These give an absent span, and leave `rest` alone, if no such value is there. */

/* At least `least` words that run to the end of the line or sentence and are not prose. */
struct bytes values_take_phrase(struct bytes *rest, size_t least);

/* The text of an XML element, which may be CDATA. */
struct bytes values_take_content(struct bytes *rest);

/* In a connection string, what precedes the next semicolon or lies in braces. */
struct bytes values_take_property(struct bytes *rest);

#endif
