#include "base/utf8.h"

struct range {
    int32_t first;
    int32_t last;
};

/* Not joiners or the first variation selectors, which emoji and many scripts need. */
static const struct range invisible[] = {
    {0x0000, 0x001F},   {0x007F, 0x009F},   {0x00AD, 0x00AD}, {0x034F, 0x034F}, {0x061C, 0x061C},
    {0x115F, 0x1160},   {0x180E, 0x180E},   {0x200B, 0x200B}, {0x200E, 0x200F}, {0x2028, 0x202E},
    {0x2060, 0x206F},   {0x3164, 0x3164},   {0xFEFF, 0xFEFF}, {0xFFA0, 0xFFA0}, {0xFFF9, 0xFFFB},
    {0x1D173, 0x1D17A}, {0xE0000, 0xE0FFF},
};

/* Not wcwidth, whose answer depends on the locale: the same input gives the same bytes. */
static const struct range zero_width[] = {
    {0x0300, 0x036F},
    {0x200C, 0x200D},
    {0x20D0, 0x20FF},
    {0xFE00, 0xFE0F},
};

static const struct range double_width[] = {
    {0x1100, 0x115E}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},
    {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD},
};

/* The ranges are in order, and at most 32. Unrolled, the search is a few comparisons. */
static inline bool is_within(int32_t code_point, const struct range *ranges, size_t count)
{
    size_t index = 0;

#pragma GCC unroll 5
    for (size_t stride = 16; stride; stride /= 2) {
        if (index + stride < count && code_point >= ranges[index + stride].first)
            index += stride;
    }
    return code_point >= ranges[index].first && code_point <= ranges[index].last;
}

int32_t utf8_take(struct bytes *rest)
{
    static const int32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    struct bytes text = *rest;
    unsigned char lead = (unsigned char)text.data[0];
    size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;

    *rest = bytes_from(text, 1);
    if (lead < 0x80)
        return lead;
    if (lead < 0xC2 || lead > 0xF4 || text.size < size)
        return UTF8_INVALID;

    int32_t code_point = lead & (0x7F >> size);

    for (size_t index = 1; index < size; index++) {
        if (!utf8_is_continuation(text.data[index]))
            return UTF8_INVALID;
        code_point = code_point << 6 | (text.data[index] & 0x3F);
    }
    if (code_point < smallest[size] || code_point > 0x10FFFF ||
        (code_point >= 0xD800 && code_point <= 0xDFFF))
        return UTF8_INVALID;

    *rest = bytes_from(text, size);
    return code_point;
}

size_t utf8_encode(char *out, int32_t code_point)
{
    static const int32_t lead[] = {[1] = 0, [2] = 0xC0, [3] = 0xE0, [4] = 0xF0};
    size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;

    for (size_t index = size - 1; index > 0; index--) {
        out[index] = (char)(0x80 | (code_point & 0x3F));
        code_point >>= 6;
    }
    out[0] = (char)(lead[size] | code_point);
    return size;
}

void utf8_add(struct buffer *out, int32_t code_point)
{
    char *end = buffer_reserve(out, 4);

    out->size += utf8_encode(end, code_point);
}

bool utf8_is_invisible(int32_t code_point)
{
    return is_within(code_point, invisible, COUNT_OF(invisible));
}

struct bytes utf8_head(struct bytes text, size_t size)
{
    for (int steps = 0; steps < 3 && size && size < text.size; steps++) {
        if (utf8_is_continuation(text.data[size]))
            size--;
    }
    return bytes_head(text, size);
}

size_t utf8_width(struct bytes text)
{
    size_t width = 0;

    while (text.size) {
        int32_t code_point = utf8_take(&text);

        if (is_within(code_point, double_width, COUNT_OF(double_width)))
            width += 2;
        else if (!is_within(code_point, zero_width, COUNT_OF(zero_width)))
            width += 1;
    }
    return width;
}
