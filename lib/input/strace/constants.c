/* The arguments that are made of named constants: flags and socket addresses. */
#include "input/strace/argument.h"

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
    {{NAME(CLONE_FS)}, SYSTEM_SHARES_DIRECTORY},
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

        while (at < text.size &&
               ((text.data[at] >= 'A' && text.data[at] <= 'Z') || text.data[at] == '_'))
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
