/* The arguments that are made of named constants: flags and socket addresses. */
#include "input/strace/argument.h"

static const struct {
    struct bytes name;
    uint32_t flags;
} constants[] = {
#define CONSTANT(name, flags)                                                                      \
    {                                                                                              \
        {#name, sizeof #name - 1}, flags                                                           \
    }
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
        {"F_INET", ADDRESS_INTERNET}, {"F_UNIX", ADDRESS_UNIX},     {"F_LOCAL", ADDRESS_UNIX},
        {"F_UNSPEC", ADDRESS_NONE},   {"F_PACKET", ADDRESS_RAW},    {"F_VSOCK", ADDRESS_RAW},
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
    struct bytes rest =
        found ? bytes_between(found, structure.data + structure.size) : BYTES_ABSENT;
    int64_t port = 0;

    bytes_cut(&rest, '(');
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
