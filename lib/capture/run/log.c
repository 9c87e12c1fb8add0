#include "capture/run/log.h"

#include "capture/process/descriptor.h"

void log_write(struct log *log, char *text, size_t size)
{
    scrubber_apply(log->scrubber, text, size);
    if (error_is_set(&log->stopped))
        return;

    if (size > log->limit - log->size)
        error_set(&log->stopped, "%s reached its limit of %zu MiB", log->name, log->limit >> 20);
    else if (descriptor_write(log->file, (struct bytes){text, size}))
        log->size += size;
    else
        error_set_system(&log->stopped, "%s could not be written", log->name);
}
