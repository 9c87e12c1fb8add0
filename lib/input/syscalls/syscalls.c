#include "input/syscalls/syscalls.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    SLOT_COUNT = 1024,
    FIRST_COMMON_NUMBER = 424,

    /* rseq, uretprobe and uprobe. Where these numbers are other calls, every log names them. */
    FIRST_X86_NUMBER = 334,
    LAST_X86_NUMBER = 336,
};

/* From here on a call has the same number on every architecture. */
static const char *const common_names[] = {
    "pidfd_send_signal",
    "io_uring_setup",
    "io_uring_enter",
    "io_uring_register",
    "open_tree",
    "move_mount",
    "fsopen",
    "fsconfig",
    "fsmount",
    "fspick",
    "pidfd_open",
    "clone3",
    "close_range",
    "openat2",
    "pidfd_getfd",
    "faccessat2",
    "process_madvise",
    "epoll_pwait2",
    "mount_setattr",
    "quotactl_fd",
    "landlock_create_ruleset",
    "landlock_add_rule",
    "landlock_restrict_self",
    "memfd_secret",
    "process_mrelease",
    "futex_waitv",
    "set_mempolicy_home_node",
    "cachestat",
    "fchmodat2",
    "map_shadow_stack",
    "futex_wake",
    "futex_wait",
    "futex_requeue",
    "statmount",
    "listmount",
    "lsm_get_self_attr",
    "lsm_set_self_attr",
    "lsm_list_modules",
    "mseal",
    "setxattrat",
    "getxattrat",
    "listxattrat",
    "removexattrat",
    "open_tree_attr",
    "file_getattr",
    "file_setattr",
    "listns",
    "rseq_slice_yield",
};

static const struct syscall unknown = {
    .name = "",
    .shape = "",
    .facility = "a system call that this version of mcpsift does not know",
};

struct slot {
    struct bytes name;
    const struct syscall *row;
};

/* It is filled once, and shared because a set from strace -ff has a reader for each thread. */
static struct slot slots[SLOT_COUNT];
static pthread_once_t slots_filled = PTHREAD_ONCE_INIT;

/* `name` is not empty. The tables are fixed, so a recording cannot lengthen their chains. */
static struct slot *slot_for(struct bytes name)
{
    const unsigned char *letters = (const unsigned char *)name.data;
    size_t place = name.size * 131 + letters[0] * 37u + letters[name.size / 2] * 11u +
                   letters[name.size - 1] * 5u;

    while (slots[place % SLOT_COUNT].name.size &&
           !bytes_equal(slots[place % SLOT_COUNT].name, name))
        place++;

    return &slots[place % SLOT_COUNT];
}

static void fill_slots(void)
{
    for (const struct syscall *row = syscall_table; row->name; row++)
        *slot_for(bytes_of(row->name)) = (struct slot){bytes_of(row->name), row};

    for (const char *const *line = syscall_harmless; *line; line++) {
        for (struct bytes rest = bytes_of(*line); rest.size;) {
            struct bytes name = bytes_cut(&rest, ' ');

            slot_for(name)->name = name;
        }
    }
}

const struct syscall *syscall_find(struct bytes name)
{
    if (!name.size)
        return NULL;

    pthread_once(&slots_filled, fill_slots);

    const struct slot *slot = slot_for(name);

    return slot->name.size ? slot->row : &unknown;
}

const struct syscall *syscall_find_number(uint64_t number)
{
    uint64_t index = number - FIRST_COMMON_NUMBER;

    if (number >= FIRST_X86_NUMBER && number <= LAST_X86_NUMBER)
        return NULL;

    return index < COUNT_OF(common_names) ? syscall_find(bytes_of(common_names[index])) : &unknown;
}

bool syscall_is_known(struct bytes name)
{
    return syscall_find(name) != &unknown;
}

static bool fits(struct bytes word, const char *spelt)
{
    struct bytes pattern = bytes_of(spelt);
    bool open_start = bytes_skip(&pattern, "*");
    bool open_end = bytes_ends(pattern, "*");

    pattern.size -= open_end;
    if (!open_start)
        return bytes_equal(open_end ? bytes_head(word, pattern.size) : word, pattern);

    return open_end ? bytes_find(word, pattern) != NULL : bytes_ends(word, pattern.data);
}

static bool is_in_constant(char byte)
{
    return (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') || byte == '_';
}

/* The first command before `end` that the word fits, or `end`, which may be NULL. */
static const struct syscall_command *first_fit(const struct syscall *syscall, struct bytes word,
                                               const struct syscall_command *end)
{
    for (const struct syscall_command *command = syscall->commands;
         command != end && command->pattern; command++) {
        if ((*command->pattern == '*' || *command->pattern == *word.data) &&
            fits(word, command->pattern))
            return command;
    }

    return end;
}

/* There may be several: flags, or all the names that one number has. */
const struct syscall *syscall_choose(const struct syscall *syscall, struct bytes constants)
{
    const struct syscall_command *chosen = NULL;

    for (size_t at = 0; at < constants.size; at++) {
        size_t start = at;

        while (at < constants.size && is_in_constant(constants.data[at]))
            at++;
        if (at > start)
            chosen = first_fit(syscall, (struct bytes){constants.data + start, at - start}, chosen);
    }

    return chosen ? chosen->meaning : syscall;
}

const struct syscall *syscall_choose_number(const struct syscall *syscall, uint32_t number)
{
    for (const struct syscall_command *command = syscall->commands; command->pattern; command++) {
        if ((number & command->mask) == command->number)
            return command->meaning;
    }

    return syscall;
}

size_t syscall_place(const struct syscall *syscall, const char *letters)
{
    size_t index = strcspn(syscall->shape, letters);

    return syscall->shape[index] ? index + 1 : 0;
}

void syscall_begin_event(const struct syscall *syscall, struct system_event *event)
{
    event->action = syscall->action;
    event->flags = syscall->flags;
    event->text = bytes_of(syscall->text);
    event->path.name = bytes_of(syscall->path);
    event->facility = syscall->facility;
}

void syscall_take_target(struct system_event *event, char letter, struct process_id id)
{
    if (id.inner == -1)
        event->flags |= SYSTEM_EVERYONE;

    /* The kernel reads 32 bits. */
    *(letter == 'i' ? &event->target : &event->second_target) =
        (struct process_id){llabs((int32_t)id.logged), llabs((int32_t)id.inner)};
}

void syscall_take_queue(struct system_event *event, struct bytes name, struct arena *arena)
{
    bytes_skip(&name, "/");
    if (name.size)
        event->path.name =
            arena_printf(arena, "%.*s/%.*s", BYTES_PRINTF(event->path.name), BYTES_PRINTF(name));
}

/* Linux's flags for open, whatever system reads the log */

enum {
    LINUX_ACCESS_MODE = 03,
    LINUX_CREAT = 0100,
    LINUX_EXCL = 0200,
    LINUX_PATH = 010000000,
};

static const uint32_t access_modes[] = {
    SYSTEM_READS,
    SYSTEM_WRITES,
    SYSTEM_READS | SYSTEM_WRITES,
    0,
};

static const struct {
    uint32_t bits;
    uint32_t flag;
} open_flags[] = {
    {LINUX_CREAT, SYSTEM_CREATES},    {LINUX_CREAT | LINUX_EXCL, SYSTEM_CREATED},
    {01000, SYSTEM_TRUNCATES},        {02000, SYSTEM_APPENDS},
    {02000000, SYSTEM_CLOSE_ON_EXEC}, {020000000, SYSTEM_NAMELESS},
};

uint32_t syscall_open_flags(uint64_t flags)
{
    if (flags & LINUX_PATH)
        return 0;

    uint32_t decoded = access_modes[flags & LINUX_ACCESS_MODE];

    for (size_t index = 0; index < COUNT_OF(open_flags); index++) {
        if ((flags & open_flags[index].bits) == open_flags[index].bits)
            decoded |= open_flags[index].flag;
    }
    return decoded;
}
