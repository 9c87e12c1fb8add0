#include "mcpsift/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!error_is_set(error))
        vsnprintf(error->message, sizeof error->message, format, arguments);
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
