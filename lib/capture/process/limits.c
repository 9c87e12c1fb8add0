#include "capture/process/limits.h"

#include <unistd.h>

#include "base/buffer.h"
#include "base/moment.h"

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
