/* Whether a person chose a piece of text or a generator drew it. ASCII only. */
#ifndef BASE_RANDOMNESS_H
#define BASE_RANDOMNESS_H

#include "mcpsift/bytes.h"

/*
 * Ask for more than RANDOMNESS_WORDS where a miss costs most, as with a secret, and for
 * RANDOMNESS_JUMBLE where a false alarm does. Short text proves little, so set a least size too.
 */
enum randomness {
    RANDOMNESS_WORDS,    /* "getUserName", "backup2024", or anything with a space */
    RANDOMNESS_UNSPOKEN, /* "x86_64-pc-elf", "qwkzrtvb", "20240611": mostly not words */
    RANDOMNESS_JUMBLE,   /* "7f3a91c2", "UDgtEc": it keeps changing between digits and cases */
};

enum randomness randomness_of(struct bytes text);

/* Whether `size` letters, digits and bytes of "+-_" in a row, anywhere in the text, are a jumble.
 */
bool randomness_has_jumble(struct bytes text, size_t size);

/* The next word of a name such as `X-Api-Key`, `apiKey` or `DB_PASS2`. Empty after the last. */
struct bytes name_take_word(struct bytes *rest);

/* How many of its letters are in such words that could be spoken. */
size_t name_count_spoken(struct bytes text);

#endif
