#include "base/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/utf8.h"

enum {
    PROGRESS_WIDTH = 78,
};

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",    [STYLE_DIM] = "2",    [STYLE_RED] = "1;31",
    [STYLE_YELLOW] = "33", [STYLE_GREEN] = "32", [STYLE_CYAN] = "36",
};

static bool is_capable(FILE *stream)
{
    return isatty(fileno(stream)) && !bytes_is(bytes_of(getenv("TERM")), "dumb");
}

bool terminal_takes_color(FILE *stream)
{
    return is_capable(stream) && bytes_of(getenv("NO_COLOR")).size == 0;
}

void terminal_add(struct buffer *out, bool color, enum style style, struct bytes text)
{
    bool styled = color && style != STYLE_PLAIN && text.size;

    if (styled)
        buffer_printf(out, "\033[%sm", style_codes[style]);
    escape_terminal(out, text);
    if (styled)
        buffer_add_string(out, "\033[0m");
}

void terminal_progress(struct bytes text)
{
    struct buffer line = {0};

    if (!is_capable(stderr))
        return;

    /* The cursor goes back to the start, so that any other output covers the line. */
    escape_terminal(&line, text);
    fprintf(stderr, "\r\033[K%.*s\r", BYTES_PRINTF(utf8_head(buffer_bytes(&line), PROGRESS_WIDTH)));
    buffer_free(&line);
}
