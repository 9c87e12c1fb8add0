#include "base/memory.h"
#include "mcpsift/options.h"

void words_add(struct words *words, const char *word)
{
    LIST_ADD(words, word);
}
