#include "capture/run/log.h"

#include <unistd.h>

#include "capture/process/descriptor.h"

static void note_failure(struct log_file *log)
{
    error_set_system(&log->stopped, "%s could not be written", log->name);
    log->failed = true;
}

void log_write(struct log_file *log, char *text, size_t size)
{
    bool is_listed = scrubber_apply(log->scrubber, text, size);

    if (log->is_cut)
        return;

    if (size > log->limit - log->size)
        error_set(&log->stopped, "%s reached its limit of %zu MiB", log->name, log->limit >> 20);
    else if (is_listed && descriptor_write(log->file, (struct bytes){text, size}))
        log->size += size;
    else
        note_failure(log);

    log->is_cut = error_is_set(&log->stopped);
}

void log_take_back(struct log_file *log, size_t size)
{
    if (log->is_cut)
        return;

    log->size -= size;
    if (ftruncate(log->file, (off_t)log->size) != 0 || lseek(log->file, 0, SEEK_END) < 0)
        note_failure(log);
    log->is_cut = log->failed;
}

void log_cut(struct log_file *log, const char *reason)
{
    error_set(&log->stopped, "%s", reason);
    log->is_cut = true;
}
