#include "input/strace/argument.h"

#include <stdlib.h>

#include "base/ascii.h"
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

    while (size < text.size && (is_lower(text.data[size]) || text.data[size] == '_'))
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

    const char *end = bytes_end(text);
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
    const char *closing = bytes_skip(&text, "\"") ? literal_end(text.data, bytes_end(text)) : NULL;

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
        const char *end = bytes_end(element);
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

/* Arguments that are made of named constants: flags and socket addresses */

#define NAME(constant) #constant, sizeof #constant - 1

static const struct {
    struct bytes name;
    uint32_t flags;
} constants[] = {
    {{NAME(O_RDONLY)}, SYSTEM_READS},
    {{NAME(O_CLOEXEC)}, SYSTEM_CLOSE_ON_EXEC},
    {{NAME(O_WRONLY)}, SYSTEM_WRITES},
    {{NAME(O_RDWR)}, SYSTEM_READS | SYSTEM_WRITES},
    {{NAME(O_DIRECTORY)}, SYSTEM_DIRECTORY},
    {{NAME(O_CREAT)}, SYSTEM_CREATES},
    {{NAME(O_EXCL)}, SYSTEM_CREATED},
    {{NAME(O_TRUNC)}, SYSTEM_TRUNCATES},
    {{NAME(O_APPEND)}, SYSTEM_APPENDS},
    {{NAME(O_NOFOLLOW)}, SYSTEM_NO_FOLLOW},
    {{NAME(O_TMPFILE)}, SYSTEM_NAMELESS},
    {{NAME(O_PATH)}, SYSTEM_PATH_ONLY},
    {{NAME(AT_REMOVEDIR)}, SYSTEM_DIRECTORY},
    {{NAME(AT_SYMLINK_NOFOLLOW)}, SYSTEM_NO_FOLLOW},
    {{NAME(RESOLVE_IN_ROOT)}, SYSTEM_IN_ROOT},
    {{NAME(RENAME_EXCHANGE)}, SYSTEM_EXCHANGE},
    {{NAME(SOCK_CLOEXEC)}, SYSTEM_CLOSE_ON_EXEC},
    {{NAME(SOCK_DGRAM)}, SYSTEM_DATAGRAM},
    {{NAME(SOCK_RAW)}, SYSTEM_DATAGRAM},
    {{NAME(FD_CLOEXEC)}, SYSTEM_CLOSE_ON_EXEC},
    {{NAME(MFD_CLOEXEC)}, SYSTEM_CLOSE_ON_EXEC},
    {{NAME(CLOSE_RANGE_CLOEXEC)}, SYSTEM_CLOSE_ON_EXEC},
    {{NAME(CLONE_THREAD)}, SYSTEM_THREAD},
    {{NAME(CLONE_FILES)}, SYSTEM_SHARES_DESCRIPTORS},
    {{NAME(CLONE_UNTRACED)}, SYSTEM_UNTRACED},
    {{NAME(CLONE_PIDFD)}, SYSTEM_PIDFD_TOO},
    {{NAME(AF_NETLINK)}, SYSTEM_NETLINK},
    {{NAME(NETLINK_ROUTE)}, SYSTEM_ROUTING},
    {{NAME(NETLINK_SOCK_DIAG)}, SYSTEM_DIAGNOSING},
};

static uint32_t constant_flags(struct bytes name)
{
    for (size_t index = 0; index < COUNT_OF(constants); index++) {
        if (bytes_equal(constants[index].name, name))
            return constants[index].flags;
    }

    return 0;
}

uint32_t argument_flags(struct bytes text)
{
    uint32_t flags = 0;

    for (size_t at = 0; at < text.size; at++) {
        size_t start = at;

        while (at < text.size && (is_upper(text.data[at]) || text.data[at] == '_'))
            at++;
        if (at > start)
            flags |= constant_flags((struct bytes){text.data + start, at - start});
    }

    return flags;
}

uint32_t argument_mode(struct bytes text)
{
    static const char *const special[] = {"S_ISVTX", "S_ISGID", "S_ISUID"};
    uint32_t mode = 0;
    size_t at = 0;

    while (at < text.size && text.data[at] != '0')
        at++;
    for (; at < text.size && text.data[at] >= '0' && text.data[at] <= '7'; at++)
        mode = mode << 3 | (uint32_t)(text.data[at] - '0');

    for (size_t index = 0; index < COUNT_OF(special); index++) {
        if (bytes_contains(text, special[index]))
            mode |= 01000u << index;
    }

    return mode & 07777;
}

enum address_family argument_family(struct bytes text)
{
    static const struct {
        const char *name;
        enum address_family family;
    } families[] = {
        {"F_INET", ADDRESS_INTERNET}, {"F_UNIX", ADDRESS_UNIX},     {"F_LOCAL", ADDRESS_UNIX},
        {"F_UNSPEC", ADDRESS_NONE},   {"F_NETLINK", ADDRESS_OTHER}, {"F_ALG", ADDRESS_OTHER},
    };

    for (size_t index = 0; index < COUNT_OF(families); index++) {
        if (bytes_contains(text, families[index].name))
            return families[index].family;
    }

    return text.size ? ADDRESS_RAW : ADDRESS_NONE;
}

struct address argument_address(struct bytes structure, struct arena *arena)
{
    struct address address = {.family = argument_family(argument_member(structure, "sa_family="))};

    if (address.family == ADDRESS_INTERNET) {
        struct bytes port = bytes_after(structure, "htons(");
        struct bytes host = bytes_after(structure, "inet_");
        int64_t number;

        bytes_take_until(&host, "\"");
        address.port = bytes_take_integer(&port, &number) ? (uint16_t)number : 0;
        address.host = argument_take_string(&host, arena);
    } else if (address.family == ADDRESS_UNIX) {
        struct bytes path = argument_member(structure, "sun_path=");
        bool abstract = bytes_skip(&path, "@");

        address.host = argument_take_string(&path, arena);
        if (abstract)
            address.host = arena_printf(arena, "@%.*s", BYTES_PRINTF(address.host));
    }

    return address;
}
