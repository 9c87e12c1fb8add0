#include "capture/run/random.h"

#include <openssl/rand.h>

#include "base/memory.h"

char random_character(const char *alphabet)
{
    uint32_t number = 0;

    /* Once it has been seeded by the kernel, OpenSSL's generator fails only for lack of memory. */
    memory_require(RAND_bytes((unsigned char *)&number, sizeof number) == 1 ? &number : NULL);
    return alphabet[number % strlen(alphabet)];
}

const char *random_text(struct arena *arena, const char *alphabet, size_t size)
{
    char *text = arena_new(arena, size + 1);

    for (size_t index = 0; index < size; index++)
        text[index] = random_character(alphabet);
    return text;
}
