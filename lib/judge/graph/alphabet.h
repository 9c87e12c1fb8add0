/* What each byte of a payload's text is. Every byte of every result is looked up here. */
#ifndef JUDGE_GRAPH_ALPHABET_H
#define JUDGE_GRAPH_ALPHABET_H

#include "mcpsift/bytes.h"

enum byte_kind {
    BYTE_MARK, /* punctuation that is none of the others */
    BYTE_DOT,
    BYTE_SLASH,
    BYTE_JOINER,
    BYTE_DIGIT,
    BYTE_FOREIGN, /* outside ASCII */
    BYTE_CAPITAL,

    /* Plain words are made of these two, and only they have the bit of BYTE_SMALL. */
    BYTE_SMALL = 8,
    BYTE_SEPARATOR, /* ends a token */
};

extern const uint8_t byte_kinds[256];

static inline enum byte_kind byte_kind(char byte)
{
    return (enum byte_kind)byte_kinds[(unsigned char)byte];
}

/* How many bytes at the front are small letters and separators. */
size_t alphabet_plain_prefix(struct bytes text);

#endif
