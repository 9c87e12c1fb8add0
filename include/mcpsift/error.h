/*
 * Why something failed, in words for the user: "FILE:LINE: cause; remedy". The library never
 * prints. An error is sticky: the first cause is kept, so a stage may set it and carry on, and the
 * loop that feeds the stage stops. A zeroed struct holds no error.
 */
#ifndef MCPSIFT_ERROR_H
#define MCPSIFT_ERROR_H

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index, first_index)                                                     \
    __attribute__((format(printf, format_index, first_index)))

struct error {
    char message[4608]; /* room for a path, or for a server's last words */
};

/* The exit statuses that every tool shares. */
enum status {
    STATUS_CLEAN = 0,
    STATUS_REVIEW = 1,
    STATUS_TROUBLE = 2,
    STATUS_INCONCLUSIVE = 3,
};

static inline bool error_is_set(const struct error *error)
{
    return error->message[0] != '\0';
}

/*
 * Replaces the message. What precedes the format's first line break stays one line, whatever the
 * arguments hold, so a name that a server chose cannot start a line of its own. Recorded text in
 * later lines has to be quoted by the caller.
 */
void error_format(struct error *message, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Both return false, so that a function can end with `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds ": " and the meaning of errno. */
bool error_set_system(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
