#include "capture/process/family.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/table.h"

struct relative {
    pid_t pid;
    pid_t parent;
    bool dead;
    struct relative *sibling;
    struct relative *queued;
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

/* Maps each parent's id to the first of its children. */
static void list_children(struct table *children)
{
    DIR *proc = opendir("/proc");
    struct relative found;

    if (!proc)
        return;

    for (const struct dirent *entry; (entry = readdir(proc));) {
        if (!read_relative(dirfd(proc), entry->d_name, &found))
            continue;

        struct table_entry *slot = table_put(children, TABLE_KEY(found.parent));
        struct relative *child = memory_new(sizeof *child);

        *child = found;
        child->sibling = slot->value;
        slot->value = child;
    }
    closedir(proc);
}

static void free_siblings(void *first)
{
    for (struct relative *relative = first, *next; relative; relative = next) {
        next = relative->sibling;
        free(relative);
    }
}

static bool is_among(pid_t pid, const pid_t *pids, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        if (pids[index] == pid)
            return true;
    }
    return false;
}

size_t family_signal(pid_t ancestor, int signal, const pid_t *spared, size_t spared_count)
{
    struct table children = {0};
    struct relative root = {.pid = ancestor};
    struct relative *last = &root;
    size_t count = 0;

    list_children(&children);
    for (const struct relative *parent = &root; parent; parent = parent->queued) {
        struct relative *child = table_get(&children, TABLE_KEY(parent->pid));

        for (; child; child = child->sibling) {
            last->queued = child;
            last = child;
            if (is_among(child->pid, spared, spared_count))
                continue;

            /* A process looks dead once its first thread is, so it gets the signal anyway. */
            kill(child->pid, signal);
            count += !child->dead;
        }
    }

    table_free(&children, free_siblings);
    return count;
}
