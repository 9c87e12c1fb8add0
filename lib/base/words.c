#include "base/memory.h"

#include "mcpsift/options.h"
#include <string.h>

void words_add(struct words *words, const char *word)
{
    LIST_ADD(words, word);
}

bool words_have(const struct words *words, const char *word)
{
    for (size_t index = 0; index < words->count; index++) {
        if (strcmp(words->items[index], word) == 0)
            return true;
    }

    return false;
}
