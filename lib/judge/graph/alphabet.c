#include "judge/graph/alphabet.h"

enum {
    STRIDE = 8,
};

/* clang-format off */
__extension__ const uint8_t byte_kinds[256] = {
    ['a' ... 'z'] = BYTE_SMALL,
    ['A' ... 'Z'] = BYTE_CAPITAL,
    ['0' ... '9'] = BYTE_DIGIT,
    [0x80 ... 0xFF] = BYTE_FOREIGN,
    ['.'] = BYTE_DOT,
    ['/'] = BYTE_SLASH,      ['\\'] = BYTE_SLASH,
    ['-'] = BYTE_JOINER,     ['_'] = BYTE_JOINER,
    [' '] = BYTE_SEPARATOR,  ['\t'] = BYTE_SEPARATOR, ['\n'] = BYTE_SEPARATOR,
    ['\r'] = BYTE_SEPARATOR, ['\0'] = BYTE_SEPARATOR,
    ['"'] = BYTE_SEPARATOR,  ['\''] = BYTE_SEPARATOR, ['`'] = BYTE_SEPARATOR,
    ['('] = BYTE_SEPARATOR,  [')'] = BYTE_SEPARATOR,  ['['] = BYTE_SEPARATOR,
    [']'] = BYTE_SEPARATOR,  ['{'] = BYTE_SEPARATOR,  ['}'] = BYTE_SEPARATOR,
    ['<'] = BYTE_SEPARATOR,  ['>'] = BYTE_SEPARATOR,  [','] = BYTE_SEPARATOR,
    [';'] = BYTE_SEPARATOR,  ['|'] = BYTE_SEPARATOR,  ['*'] = BYTE_SEPARATOR,
};
/* clang-format on */

static bool is_plain_stride(const char *text)
{
    return byte_kind(text[0]) & byte_kind(text[1]) & byte_kind(text[2]) & byte_kind(text[3]) &
           byte_kind(text[4]) & byte_kind(text[5]) & byte_kind(text[6]) & byte_kind(text[7]) &
           BYTE_SMALL;
}

size_t alphabet_plain_prefix(struct bytes text)
{
    size_t size = 0;

    while (size + STRIDE <= text.size && is_plain_stride(text.data + size))
        size += STRIDE;
    while (size < text.size && byte_kind(text.data[size]) & BYTE_SMALL)
        size++;

    return size;
}
