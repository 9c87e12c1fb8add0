#include "mcpsift/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void error_format(struct error *message, const char *format, va_list arguments)
{
    char first_line[sizeof message->message];
    char raw[sizeof message->message];
    va_list again;

    snprintf(first_line, sizeof first_line, "%.*s", (int)strcspn(format, "\n"), format);
    va_copy(again, arguments);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    size_t first_size = (size_t)vsnprintf(NULL, 0, first_line, again);

    vsnprintf(raw, sizeof raw, format, arguments);
#pragma GCC diagnostic pop
    va_end(again);

    char *out = message->message;

    for (size_t index = 0; raw[index] && out + 2 < message->message + sizeof raw; index++) {
        if (raw[index] == '\n' && index < first_size)
            out = stpcpy(out, "\\n");
        else
            *out++ = raw[index];
    }
    *out = '\0';
}

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!error_is_set(error))
        error_format(error, format, arguments);
    va_end(arguments);

    return false;
}

bool error_set_system(struct error *error, const char *format, ...)
{
    const char *cause = strerror(errno);
    char subject[sizeof error->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(subject, sizeof subject, format, arguments);
    va_end(arguments);

    return error_set(error, "%s: %s", subject, cause);
}
