#include "base/spelling.h"

#include <ctype.h>

enum {
    LONGEST_WORD = 64,
};

static size_t least(size_t first, size_t second)
{
    return first < second ? first : second;
}

/* Levenshtein distance without regard to case, one row at a time. */
static size_t distance(struct bytes word, const char *choice)
{
    size_t row[LONGEST_WORD + 1];

    for (size_t column = 0; column <= word.size; column++)
        row[column] = column;

    for (; *choice; choice++) {
        size_t diagonal = row[0]++;

        for (size_t column = 1; column <= word.size; column++) {
            bool differs =
                tolower((unsigned char)word.data[column - 1]) != tolower((unsigned char)*choice);
            size_t above = row[column];

            row[column] = least(diagonal + differs, least(above, row[column - 1]) + 1);
            diagonal = above;
        }
    }
    return row[word.size];
}

const char *spelling_nearest(struct bytes word, const char *const *choices)
{
    const char *nearest = NULL;
    size_t fewest = SIZE_MAX;

    for (; *choices; choices++) {
        size_t edits = distance(bytes_head(word, LONGEST_WORD), *choices);

        if (edits < fewest) {
            fewest = edits;
            nearest = *choices;
        }
    }
    return nearest;
}
