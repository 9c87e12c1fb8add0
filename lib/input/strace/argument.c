#include "input/strace/argument.h"

#include "input/literal.h"

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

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

        *cut = *cut || !closing || closing + 1 < end;
        if (closing) {
            size += literal_decode(bytes_between(element.data, closing), words + size, SIZE_MAX);
            words[size++] = '\0';
        }
    }

    return (struct bytes){words, size};
}

static const struct {
    struct bytes name;
    uint32_t flags;
} constants[] = {
#define CONSTANT(name, flags) {{#name, sizeof #name - 1}, flags}
    CONSTANT(O_RDONLY, SYSTEM_READS),
    CONSTANT(O_CLOEXEC, SYSTEM_CLOSE_ON_EXEC),
    CONSTANT(O_WRONLY, SYSTEM_WRITES),
    CONSTANT(O_RDWR, SYSTEM_READS | SYSTEM_WRITES),
    CONSTANT(O_DIRECTORY, SYSTEM_DIRECTORY),
    CONSTANT(O_CREAT, SYSTEM_CREATES),
    CONSTANT(O_EXCL, SYSTEM_CREATED),
    CONSTANT(O_TRUNC, SYSTEM_TRUNCATES),
    CONSTANT(O_APPEND, SYSTEM_APPENDS),
    CONSTANT(O_NOFOLLOW, SYSTEM_NO_FOLLOW),
    CONSTANT(O_TMPFILE, SYSTEM_NAMELESS),
    CONSTANT(O_PATH, SYSTEM_PATH_ONLY),
    CONSTANT(AT_REMOVEDIR, SYSTEM_DIRECTORY),
    CONSTANT(AT_SYMLINK_NOFOLLOW, SYSTEM_NO_FOLLOW),
    CONSTANT(RESOLVE_IN_ROOT, SYSTEM_IN_ROOT),
    CONSTANT(RENAME_EXCHANGE, SYSTEM_EXCHANGE),
    CONSTANT(SOCK_CLOEXEC, SYSTEM_CLOSE_ON_EXEC),
    CONSTANT(SOCK_DGRAM, SYSTEM_DATAGRAM),
    CONSTANT(SOCK_RAW, SYSTEM_DATAGRAM),
    CONSTANT(FD_CLOEXEC, SYSTEM_CLOSE_ON_EXEC),
    CONSTANT(MFD_CLOEXEC, SYSTEM_CLOSE_ON_EXEC),
    CONSTANT(CLOSE_RANGE_CLOEXEC, SYSTEM_CLOSE_ON_EXEC),
    CONSTANT(CLONE_THREAD, SYSTEM_THREAD),
    CONSTANT(CLONE_FILES, SYSTEM_SHARES_DESCRIPTORS),
    CONSTANT(CLONE_FS, SYSTEM_SHARES_DIRECTORY),
    CONSTANT(CLONE_UNTRACED, SYSTEM_UNTRACED),
#undef CONSTANT
};

static uint32_t constant_flags(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (bytes_equal(constants[i].name, name))
            return constants[i].flags;

    return 0;
}

uint32_t argument_flags(struct bytes text)
{
    uint32_t flags = 0;

    for (size_t at = 0; at < text.size; at++) {
        size_t start = at;

        while (at < text.size &&
               ((text.data[at] >= 'A' && text.data[at] <= 'Z') || text.data[at] == '_'))
            at++;
        if (at > start)
            flags |= constant_flags((struct bytes){text.data + start, at - start});
    }

    return flags;
}

enum address_family argument_family(struct bytes text)
{
    static const struct {
        const char *name;
        enum address_family family;
    } families[] = {
        {"F_INET", ADDRESS_INTERNET}, {"F_UNIX", ADDRESS_UNIX}, {"F_LOCAL", ADDRESS_UNIX},
        {"F_UNSPEC", ADDRESS_NONE},   {"F_PACKET", ADDRESS_RAW}, {"F_VSOCK", ADDRESS_RAW},
        {"F_XDP", ADDRESS_RAW},       {"F_BLUETOOTH", ADDRESS_RAW},
    };

    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (bytes_contains(text, families[i].name))
            return families[i].family;

    return text.size ? ADDRESS_OTHER : ADDRESS_NONE;
}

/* The first string literal after `mark`. */
static struct bytes string_after(struct bytes text, const char *mark, struct arena *arena)
{
    const char *found = bytes_find(text, bytes_of(mark));
    struct bytes rest = found ? bytes_between(found, text.data + text.size) : BYTES_ABSENT;
    const char *quote = rest.size ? memchr(rest.data, '"', rest.size) : NULL;

    rest = quote ? bytes_between(quote, text.data + text.size) : BYTES_ABSENT;
    return argument_take_string(&rest, arena);
}

static uint16_t port_of(struct bytes structure)
{
    const char *found = bytes_find(structure, BYTES("htons("));
    struct bytes rest = found ? bytes_between(found, structure.data + structure.size) : BYTES_ABSENT;
    int64_t port = 0;

    while (rest.size && !is_digit(*rest.data))
        rest = bytes_from(rest, 1);

    return bytes_take_integer(&rest, &port) ? (uint16_t)port : 0;
}

struct address argument_address(struct bytes structure, struct arena *arena)
{
    struct address address = {.family = argument_family(argument_member(structure, "sa_family="))};

    if (address.family == ADDRESS_INTERNET) {
        address.port = port_of(structure);
        address.host = string_after(structure, "inet_", arena);
    } else if (address.family == ADDRESS_UNIX) {
        struct bytes path = argument_member(structure, "sun_path=");
        bool abstract = bytes_skip(&path, "@");

        address.host = argument_take_string(&path, arena);
        if (abstract)
            address.host = arena_printf(arena, "@%.*s", BYTES_PRINTF(address.host));
    }

    return address;
}
