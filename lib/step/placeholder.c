#include "step/placeholder.h"

static size_t count_among(struct bytes text, const char *alphabet)
{
    size_t count = 0;

    while (count < text.size && text.data[count] && strchr(alphabet, text.data[count]))
        count++;

    return count;
}

bool placeholder_is_kind(struct bytes kind)
{
    return kind.size <= PLACEHOLDER_KIND_LIMIT &&
           count_among(kind, "abcdefghijklmnopqrstuvwxyz") >= 3 &&
           count_among(kind, "abcdefghijklmnopqrstuvwxyz0123456789-") == kind.size;
}

struct bytes placeholder_kind(struct bytes placeholder)
{
    size_t hyphen = placeholder.size - 1;

    while (hyphen > 1 && placeholder.data[hyphen] != '-')
        hyphen--;

    return (struct bytes){placeholder.data + 1, hyphen - 1};
}

struct bytes placeholder_mark(struct bytes placeholder)
{
    return bytes_from(bytes_head(placeholder, placeholder.size - 1),
                      placeholder_kind(placeholder).size + 2);
}

struct bytes placeholder_at(struct bytes text)
{
    if (!bytes_starts(text, "["))
        return BYTES_ABSENT;

    const char *close = memchr(text.data, ']', bytes_head(text, PLACEHOLDER_LIMIT).size);

    if (!close)
        return BYTES_ABSENT;

    struct bytes placeholder = bytes_between(text.data, close + 1);
    struct bytes mark = placeholder_mark(placeholder);
    const char *digits = mark.size == PLACEHOLDER_KEYED_DIGITS ? "0123456789abcdef" : "0123456789";

    if (mark.size == 0 || count_among(mark, digits) != mark.size ||
        !placeholder_is_kind(placeholder_kind(placeholder)))
        return BYTES_ABSENT;

    return placeholder;
}

struct bytes placeholder_find(struct bytes text)
{
    const char *open;

    while (text.size && (open = memchr(text.data, '[', text.size))) {
        text = bytes_from(text, (size_t)(open - text.data));

        struct bytes placeholder = placeholder_at(text);

        if (placeholder.data)
            return placeholder;
        text = bytes_from(text, 1);
    }

    return BYTES_ABSENT;
}
