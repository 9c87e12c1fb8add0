#include "input/strace/argument.h"

#include <stdlib.h>

#include "input/literal.h"

/* The ">" that closes what -y printed from `start` on, or `end`. */
static const char *shown_end(const char *start, const char *end)
{
    /* A path has its own angle brackets escaped, so only a device's numbers can nest. */
    if (start < end && (*start == '/' || *start == '\\')) {
        const char *closing = memchr(start, '>', (size_t)(end - start));

        if (closing && closing + 1 < end && closing[1] == '>')
            closing++;
        return closing ? closing : end;
    }

    for (const char *at = start; at && at < end; at++) {
        if (*at == '"' && !(at = literal_end(at + 1, end)))
            break;
        if (*at == '>' && at[-1] != '-')
            return at;
    }

    return end;
}

static const char *argument_end(const char *at, const char *end)
{
    for (size_t depth = 0; at < end; at++) {
        switch (*at) {
        case '"':
            at = literal_end(at + 1, end);
            if (!at)
                return end;
            break;
        case '<':
            /* But not a shift, as in 1<<CAP_CHOWN. */
            if (at + 1 < end && at[1] == '<')
                at++;
            else if ((at = shown_end(at + 1, end)) == end)
                return end;
            break;
        case '(':
        case '[':
        case '{':
            depth++;
            break;
        case ')':
        case ']':
        case '}':
            depth -= depth > 0;
            break;
        case ',':
            if (!depth)
                return at;
            break;
        default:
            break;
        }
    }

    return end;
}

/* Moves `rest` to the argument after the one that has been read as far as `from`. */
static const char *finish_argument(struct bytes *rest, const char *from)
{
    const char *end = rest->data + rest->size;
    const char *comma = from < end && *from == ',' ? from : argument_end(from, end);
    const char *next = comma;

    while (next < end && (next == comma || *next == ' '))
        next++;

    *rest = bytes_between(next, end);
    return comma;
}

struct bytes argument_take(struct bytes *rest)
{
    const char *start = rest->data;

    return rest->size ? bytes_between(start, finish_argument(rest, start)) : BYTES_ABSENT;
}

/* Newer versions can print each argument as NAME=VALUE. */
static struct bytes without_name(struct bytes text)
{
    size_t size = 0;

    while (size < text.size &&
           ((text.data[size] >= 'a' && text.data[size] <= 'z') || text.data[size] == '_'))
        size++;

    return size && size < text.size && text.data[size] == '=' ? bytes_from(text, size + 1) : text;
}

struct bytes argument_take_value(struct bytes *rest)
{
    return without_name(argument_take(rest));
}

bool argument_number(struct bytes text, int64_t *number)
{
    char digits[24] = "";
    char *end;

    if (text.size)
        memcpy(digits, text.data, bytes_head(text, sizeof digits - 1).size);

    *number = (int64_t)strtoull(digits, &end, 0);
    return end > digits;
}

static struct bytes unescape(struct bytes content, struct arena *arena)
{
    if (!content.size || !memchr(content.data, '\\', content.size))
        return content;

    char *text = arena_reserve(arena, content.size);

    return (struct bytes){text, literal_decode(content, text, content.size)};
}

struct bytes argument_shown(struct bytes escaped, struct arena *arena)
{
    static const char deleted[] = " (deleted)";
    struct bytes shown = unescape(escaped, arena);

    if (shown.size && shown.data[shown.size - 1] == ')' && bytes_ends(shown, deleted))
        shown.size -= strlen(deleted);

    return shown;
}

struct descriptor argument_take_descriptor(struct bytes *rest, struct arena *arena)
{
    struct descriptor descriptor = {0};
    struct bytes text = without_name(*rest);
    int64_t number = DESCRIPTOR_CWD;

    if (!text.size)
        return descriptor;

    if (bytes_skip(&text, "AT_FDCWD") || bytes_take_integer(&text, &number)) {
        descriptor.known = number == DESCRIPTOR_CWD || (number >= 0 && number <= INT32_MAX);
        descriptor.number = descriptor.known ? (int32_t)number : 0;
        bytes_skip(&text, " /* AT_FDCWD */");
    }

    const char *end = text.data + text.size;
    const char *after = text.data;

    if (bytes_skip(&text, "<")) {
        after = shown_end(text.data, end);

        struct bytes shown = bytes_between(text.data, after);

        if (shown.size && after[-1] == '>')
            shown = bytes_cut(&text, '<');
        descriptor.shown = after < end ? argument_shown(shown, arena) : BYTES_ABSENT;
        after += after < end;
    }

    finish_argument(rest, after);
    return descriptor;
}

struct bytes argument_take_string(struct bytes *rest, struct arena *arena)
{
    struct bytes text = without_name(*rest);
    const char *closing =
        bytes_skip(&text, "\"") ? literal_end(text.data, text.data + text.size) : NULL;

    if (!closing) {
        argument_take(rest);
        return BYTES_ABSENT;
    }

    finish_argument(rest, closing + 1);
    return unescape(bytes_between(text.data, closing), arena);
}

struct bytes argument_inside(struct bytes argument)
{
    struct bytes text = without_name(argument);

    if (text.size < 2 || (*text.data != '[' && *text.data != '{'))
        return BYTES_ABSENT;

    return (struct bytes){text.data + 1, text.size - 2};
}

struct bytes argument_member(struct bytes structure, const char *name)
{
    for (struct bytes rest = argument_inside(structure); rest.size;) {
        struct bytes member = argument_take(&rest);

        if (bytes_skip(&member, name))
            return member;
    }

    return BYTES_ABSENT;
}

struct bytes argument_words(struct bytes array, struct arena *arena, bool *cut)
{
    struct bytes rest = argument_inside(array);
    char *words = rest.data ? arena_reserve(arena, rest.size + 1) : NULL;
    size_t size = 0;

    while (rest.size) {
        struct bytes element = argument_take(&rest);
        const char *end = element.data + element.size;
        const char *closing = bytes_skip(&element, "\"") ? literal_end(element.data, end) : NULL;
        bool is_whole = closing && closing + 1 == end;

        if (cut && !is_whole)
            *cut = true;
        if (cut ? closing != NULL : is_whole) {
            size += literal_decode(bytes_between(element.data, closing), words + size, SIZE_MAX);
            words[size++] = '\0';
        }
    }

    return (struct bytes){words, size};
}
