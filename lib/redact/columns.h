/* The columns of a table whose headings name a secret. A zeroed struct has no column. */
#ifndef REDACT_COLUMNS_H
#define REDACT_COLUMNS_H

#include "redact/names.h"

enum {
    SECRET_COLUMN_LIMIT = 16,
};

struct columns {
    size_t width; /* all of them */
    size_t count;
    struct {
        size_t place;
        struct sense sense;
    } secret[SECRET_COLUMN_LIMIT];
};

/* Adds the next column. */
static inline void columns_add(struct columns *columns, struct sense sense)
{
    if (sense.suspicion && columns->count < SECRET_COLUMN_LIMIT) {
        columns->secret[columns->count].place = columns->width;
        columns->secret[columns->count++].sense = sense;
    }

    columns->width++;
}

static inline struct sense columns_sense(const struct columns *columns, size_t place)
{
    for (size_t index = 0; index < columns->count; index++) {
        if (columns->secret[index].place == place)
            return columns->secret[index].sense;
    }

    return (struct sense){0};
}

#endif
