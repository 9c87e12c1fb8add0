#include "capture/process/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/moment.h"
#include "base/table.h"

enum {
    STATUS_SIZE_LIMIT = 1 << 20,
};

struct relative {
    pid_t pid;
    pid_t parent;
    bool dead;
};

struct members {
    struct relative *items;
    size_t count;
    size_t capacity;
};

/* The line reads "PID (NAME) STATE PARENT ...", and NAME can hold anything. */
static bool read_relative(int proc, const char *name, struct relative *relative)
{
    char path[NAME_MAX + sizeof "/stat"];
    char line[256];
    int64_t pid;
    int64_t parent;

    if (!bytes_to_integer(bytes_of(name), &pid))
        return false;

    snprintf(path, sizeof path, "%s/stat", name);
    int file = openat(proc, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;

    ssize_t size = read(file, line, sizeof line);
    const char *name_end = size > 0 ? memrchr(line, ')', (size_t)size) : NULL;

    close(file);
    if (!name_end)
        return false;

    struct bytes state = bytes_from(bytes_between(name_end, line + size), 2);
    struct bytes rest = bytes_from(state, 2);

    if (!bytes_take_integer(&rest, &parent))
        return false;

    *relative = (struct relative){(pid_t)pid, (pid_t)parent, .dead = bytes_starts(state, "Z")};
    return true;
}

static void visit_processes(void (*visit)(const struct relative *found, void *state), void *state)
{
    DIR *proc = opendir("/proc");
    struct relative found;

    if (!proc)
        return;

    for (const struct dirent *entry; (entry = readdir(proc));) {
        if (read_relative(dirfd(proc), entry->d_name, &found))
            visit(&found, state);
    }
    closedir(proc);
}

static void kill_if_child(const struct relative *found, void *parent)
{
    if (found->parent == *(const pid_t *)parent)
        kill(found->pid, SIGKILL);
}

void descendants_kill_children(void)
{
    visit_processes(kill_if_child, &(pid_t){getpid()});
}

static void keep_relative(const struct relative *found, void *all)
{
    LIST_ADD((struct members *)all, *found);
}

static bool is_outsider(const struct descendants *family, pid_t pid)
{
    for (size_t index = 0; index < DESCENDANTS_OUTSIDERS; index++) {
        if (family->outsiders[index] == pid)
            return true;
    }
    return false;
}

/* Parents come before their children. The caller frees the items. */
static struct members list_members(const struct descendants *family)
{
    struct members all = {0};
    struct members members = {0};
    struct table found = {0};
    size_t known;

    visit_processes(keep_relative, &all);
    table_put(&found, TABLE_KEY(family->ancestor));

    /* One pass finds nearly all, since a child's id is above its parent's until ids wrap round. */
    do {
        known = found.count;
        for (size_t index = 0; index < all.count; index++) {
            const struct relative *one = &all.items[index];

            if (!table_find(&found, TABLE_KEY(one->parent)) ||
                table_find(&found, TABLE_KEY(one->pid)))
                continue;

            table_put(&found, TABLE_KEY(one->pid));
            if (!is_outsider(family, one->pid))
                LIST_ADD(&members, *one);
        }
    } while (found.count > known);

    table_free(&found, NULL);
    free(all.items);
    return members;
}

size_t descendants_signal(const struct descendants *family, int signal)
{
    struct members members = list_members(family);
    size_t count = 0;

    /* A process looks dead once its first thread is, so it gets the signal anyway. */
    for (size_t index = 0; index < members.count; index++) {
        kill(members.items[index].pid, signal);
        count += !members.items[index].dead;
    }

    free(members.items);
    return count;
}

/* The number on one line of /proc/PID/status, or 0. */
static size_t status_number(struct buffer *status, const char *label)
{
    const char *found = strstr(buffer_string(status), label);

    return found ? strtoul(found + strlen(label), NULL, 10) : 0;
}

static struct descendants_usage descendants_measure(const struct descendants *family)
{
    struct members members = list_members(family);
    struct descendants_usage usage = {0};
    struct buffer status = {0};

    for (size_t index = 0; index < members.count; index++) {
        char path[64];

        snprintf(path, sizeof path, "/proc/%d/status", members.items[index].pid);
        if (!file_read(path, STATUS_SIZE_LIMIT, &status, &(struct error){0}))
            continue;

        size_t kibibytes = status_number(&status, "\nRssAnon:") +
                           status_number(&status, "\nRssShmem:") +
                           status_number(&status, "\nVmSwap:");

        usage.threads += status_number(&status, "\nThreads:");
        usage.memory += kibibytes << 10;
    }

    buffer_free(&status);
    free(members.items);
    return usage;
}

/* Limits */

enum {
    DEFAULT_PROCESSES = 4096,

    /* Taking less than this is no excess, however full the disk was. */
    SMALL_BYTES = 64 << 20,
    SMALL_FILE_COUNT = 10000,
};

static const double seconds_between_looks = 0.2;

static long half_of_memory(void)
{
    return (long)((int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2 >> 20);
}

void limit_watch_begin(struct limit_watch *watch, const struct limits *limits)
{
    *watch = (struct limit_watch){.limits = *limits};
    watch->limits.memory = limits->memory ? limits->memory : half_of_memory();
    watch->limits.processes = limits->processes ? limits->processes : DEFAULT_PROCESSES;
    watch->next_look = moment_steady() + seconds_between_looks;
    statvfs(limits->disk, &watch->disk_at_start);
}

static size_t scratch_size(const struct words *scratch, pid_t resident)
{
    struct buffer path = {0};
    struct statvfs status;
    size_t size = 0;

    for (size_t index = 0; resident && index < scratch->count; index++) {
        buffer_clear(&path);
        buffer_printf(&path, "/proc/%d/root%s", resident, scratch->items[index]);
        if (statvfs(buffer_string(&path), &status) == 0)
            size += (status.f_blocks - status.f_bfree) * status.f_frsize;
    }

    buffer_free(&path);
    return size;
}

static bool is_nearly_gone(uint64_t before, uint64_t now, uint64_t small)
{
    return now < before / 10 && before - now > small;
}

/* The disk is asked, and not the server's files, which may be many or already unlinked. */
static bool is_disk_filling(const struct limit_watch *watch)
{
    const struct statvfs *before = &watch->disk_at_start;
    struct statvfs now = *before;

    statvfs(watch->limits.disk, &now);
    return is_nearly_gone(before->f_bavail * now.f_frsize, now.f_bavail * now.f_frsize,
                          SMALL_BYTES) ||
           is_nearly_gone(before->f_favail, now.f_favail, SMALL_FILE_COUNT);
}

bool limit_watch_look(struct limit_watch *watch, const struct descendants *family, pid_t resident)
{
    const struct limits *limits = &watch->limits;

    if (!limits->disk || moment_steady() < watch->next_look)
        return error_is_set(&watch->excess);

    struct descendants_usage usage = descendants_measure(family);
    size_t mebibytes = (usage.memory + scratch_size(&limits->scratch, resident)) >> 20;

    if (usage.threads > (size_t)limits->processes)
        error_set(&watch->excess,
                  "it had more than %ld processes and threads (--process-limit allows more)",
                  limits->processes);
    else if (mebibytes > (size_t)limits->memory)
        error_set(&watch->excess,
                  "it took more than %ld MiB of memory (--memory-limit allows more)",
                  limits->memory);
    else if (is_disk_filling(watch))
        error_set(&watch->excess, "nine tenths of the disk's free room went while it ran");

    watch->next_look = moment_steady() + seconds_between_looks;
    return error_is_set(&watch->excess);
}
