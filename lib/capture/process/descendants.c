#include "capture/process/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/table.h"

enum {
    STATUS_SIZE_LIMIT = 1 << 20,
};

struct relative {
    pid_t pid;
    pid_t parent;
    bool dead;
    struct relative *sibling;
    struct relative *queued;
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

/* The table maps each parent's id to the first of its children. */
static void file_under_parent(const struct relative *found, void *children)
{
    struct table_entry *slot = table_put(children, TABLE_KEY(found->parent));
    struct relative *child = memory_new(sizeof *child);

    *child = *found;
    child->sibling = slot->value;
    slot->value = child;
}

static void free_siblings(void *first)
{
    for (struct relative *relative = first, *next; relative; relative = next) {
        next = relative->sibling;
        free(relative);
    }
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
    struct table children = {0};
    struct members members = {0};
    struct relative root = {.pid = family->ancestor};
    struct relative *last = &root;

    visit_processes(file_under_parent, &children);
    for (const struct relative *parent = &root; parent; parent = parent->queued) {
        struct relative *child = table_get(&children, TABLE_KEY(parent->pid));

        for (; child; child = child->sibling) {
            last->queued = child;
            last = child;
            if (!is_outsider(family, child->pid))
                LIST_ADD(&members, *child);
        }
    }

    table_free(&children, free_siblings);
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

struct descendants_usage descendants_measure(const struct descendants *family)
{
    struct members members = list_members(family);
    struct descendants_usage usage = {0};
    struct buffer status = {0};

    for (size_t index = 0; index < members.count; index++) {
        struct error has_ended = {0};
        char path[64];

        snprintf(path, sizeof path, "/proc/%d/status", members.items[index].pid);
        if (!file_read(path, STATUS_SIZE_LIMIT, &status, &has_ended))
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
