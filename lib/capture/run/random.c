#include "capture/run/random.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

char random_character(const char *alphabet)
{
    uint32_t number = 0;

    /* So small a request is never cut short.
     */
    TEMP_FAILURE_RETRY(getrandom(&number, sizeof number, 0));
    return alphabet[number % strlen(alphabet)];
}

const char *random_text(struct arena *arena, const char *alphabet, size_t size)
{
    char *text = arena_new(arena, size + 1);

    for (size_t index = 0; index < size; index++)
        text[index] = random_character(alphabet);
    return text;
}
