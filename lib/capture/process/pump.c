#include "capture/process/pump.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum {
    PIPE_SIZE = 1 << 20,
    SMALL_READ = 1 << 15,
    TAIL_SIZE = 1 << 14,

    /* strace limits each buffer that it prints, but one writev can have a thousand of them. */
    LONGEST_TRACE_LINE = 128 << 20,
    LONGEST_ERROR_LINE = 1 << 20,

    /* Enough to empty a pipe, and no more: a process that was spared may write for ever. */
    LAST_READS = 8,
};

bool pump_open(struct pump *pump, struct log_file *trace, struct log_file *errors,
               struct error *error)
{
    *pump = (struct pump){
        .trace = {PIPE_CLOSED, trace},
        .errors = {PIPE_CLOSED, errors},
        .stop = PIPE_CLOSED,
    };

    if (trace && pipe_open(&pump->trace.pipe, error))
        fcntl(pump->trace.pipe.reading, F_SETPIPE_SZ, PIPE_SIZE);

    return pipe_open(&pump->errors.pipe, error) && pipe_open(&pump->stop, error) &&
           !error_is_set(error);
}

/* Reads once, and returns the size of the whole lines that are pending. */
static size_t read_lines(struct pump_stream *stream, struct bytes *fresh)
{
    size_t before = stream->pending.size;

    if (descriptor_read(stream->pipe.reading, &stream->pending) <= 0)
        descriptor_close(&stream->pipe.reading);

    *fresh = bytes_from(buffer_bytes(&stream->pending), before);
    const char *newline = memrchr(fresh->data, '\n', fresh->size);

    return newline ? (size_t)(newline + 1 - stream->pending.data) : 0;
}

static void record_trace(struct pump *pump, size_t size)
{
    struct buffer *pending = &pump->trace.pending;
    size_t kept = 0;

    for (struct bytes rest = bytes_head(buffer_bytes(pending), size); rest.size;) {
        struct bytes line = bytes_cut(&rest, '\n');
        size_t whole = (size_t)(rest.data - line.data);

        if (tracer_take(&pump->tracer, line)) {
            memmove(pending->data + kept, line.data, whole);
            kept += whole;
        }
    }

    log_write(pump->trace.log, pending->data, kept);
    buffer_drop(pending, size);
}

static void record_errors(struct pump *pump, size_t size)
{
    struct buffer *pending = &pump->errors.pending;

    log_write(pump->errors.log, pending->data, size);
    buffer_add(&pump->tail, bytes_head(buffer_bytes(pending), size));
    buffer_drop(pending, size);

    if (pump->tail.size > 2 * TAIL_SIZE)
        buffer_drop(&pump->tail, pump->tail.size - TAIL_SIZE);
}

static void move_trace(struct pump *pump)
{
    struct bytes fresh;
    size_t size = read_lines(&pump->trace, &fresh);

    pump->last_activity = moment_steady();
    if (size)
        record_trace(pump, size);

    if (pump->trace.pending.size > LONGEST_TRACE_LINE) {
        log_cut(pump->trace.log, "one system call took more than 128 MiB of the trace");

        /* What is left of that line starts with a quote, and so with no process id. */
        buffer_set(&pump->trace.pending, BYTES("\""));
    }

    /* strace writes twice for each call. Waking for each write would slow the server down. */
    if (fresh.size < SMALL_READ)
        clock_nap(2);
}

static void move_errors(struct pump *pump)
{
    struct bytes fresh;
    size_t size = read_lines(&pump->errors, &fresh);

    if (pump->echoes_errors)
        descriptor_write(STDERR_FILENO, fresh);
    if (pump->errors.pending.size > LONGEST_ERROR_LINE)
        size = pump->errors.pending.size;
    if (size)
        record_errors(pump, size);
}

static void *run_pump(void *state)
{
    struct pump *pump = state;

    for (int reads_left = LAST_READS; reads_left;) {
        struct pollfd ready[] = {
            {pump->trace.pipe.reading, POLLIN, 0},
            {pump->errors.pipe.reading, POLLIN, 0},
            {pump->stop.reading, POLLIN, 0},
        };

        poll(ready, COUNT_OF(ready), -1);
        if (ready[0].revents)
            move_trace(pump);
        if (ready[1].revents)
            move_errors(pump);
        if (ready[2].revents)
            reads_left--;
    }

    if (pump->trace.pending.size)
        record_trace(pump, pump->trace.pending.size);
    if (pump->errors.pending.size)
        record_errors(pump, pump->errors.pending.size);
    return NULL;
}

bool pump_start(struct pump *pump, struct error *error)
{
    /* The trace's writing end stays open, since strace may not have opened its own yet. */
    descriptor_close(&pump->errors.pipe.writing);
    pump->last_activity = moment_steady();

    errno = pthread_create(&pump->thread, NULL, run_pump, pump);
    pump->running = errno == 0;
    return pump->running || error_set_system(error, "cannot start a thread");
}

void pump_finish(struct pump *pump)
{
    descriptor_close(&pump->stop.writing);
    if (pump->running)
        pthread_join(pump->thread, NULL);
    pump->running = false;
}

void pump_free(struct pump *pump)
{
    pump_finish(pump);
    pipe_close(&pump->stop);
    pipe_close(&pump->trace.pipe);
    pipe_close(&pump->errors.pipe);
    buffer_free(&pump->trace.pending);
    buffer_free(&pump->errors.pending);
    buffer_free(&pump->tail);
}
