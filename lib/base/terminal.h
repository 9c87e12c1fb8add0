/* Colour and progress, for output that goes to a person. */
#ifndef BASE_TERMINAL_H
#define BASE_TERMINAL_H

#include <stdio.h>

#include "base/buffer.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_YELLOW,
    STYLE_GREEN,
    STYLE_CYAN,
};

/* Whether `stream` is a terminal that takes colour, and NO_COLOR is not set. */
bool terminal_takes_color(FILE *stream);

/* Appends recorded text, escaped, and in its style if `color` is set. */
void terminal_add(struct buffer *out, bool color, enum style style, struct bytes text);

/* Shows a passing line on standard error if that is a terminal. An empty text clears it. */
void terminal_progress(struct bytes text);

#endif
