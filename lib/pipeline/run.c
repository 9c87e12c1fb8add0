#include "pipeline/run.h"

#include <sys/resource.h>

#include "assemble/assemble.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "pipeline/sniff.h"
#include "pipeline/stream.h"

enum {
    FEW_FILES = 100,
};

struct opened {
    struct recording *recordings;
    size_t count;
    bool is_steps;
    bool has_whole_machine;
    size_t conversations;
    size_t untimed_halves;
};

static void notice_wait(void *sink)
{
    sink_wait(sink);
}

/* strace -ff writes a file for each thread, and all of them are read at once. */
static void allow_many_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static struct bytes stem_of(const char *path)
{
    struct bytes name = path_name(bytes_of(path));

    return bytes_cut(&name, '.');
}

static void take_sniffed(struct opened *opened, struct recording *recording, struct sniffed sniffed,
                         struct error *error)
{
    const char *name = source_name(recording->source);

    recording->format = sniffed.format;
    opened->is_steps |= sniffed.kind == FILE_STEPS;
    opened->has_whole_machine |= sniffed.format && sniffed.format->whole_machine;

    if (sniffed.kind == FILE_UNKNOWN)
        sniff_refuse(name, error);

    if (sniffed.has_requests && sniffed.has_replies) {
        recording->label = stem_of(name);
        opened->conversations++;
    } else if (sniffed.format && strcmp(sniffed.format->name, "jsonrpc") == 0) {
        opened->untimed_halves++;
    }
}

static void open_files(struct opened *opened, const struct planned_run *run,
                       const struct input_options *options, struct sink *sink, struct error *error)
{
    if (run->files.count > FEW_FILES)
        allow_many_files();

    for (size_t index = 0; index < run->files.count && !error_is_set(error); index++) {
        struct source *source = source_open(run->files.items[index], options->follow, error);

        if (!source)
            return;

        struct recording *recording = &opened->recordings[opened->count++];

        source_on_wait(source, notice_wait, sink);
        *recording = (struct recording){.source = source, .is_setup = index < run->setup_count};
        take_sniffed(opened, recording,
                     sniff_source(source, run->directory ? NULL : options->from, error), error);
    }

    if (opened->is_steps && opened->count > 1)
        error_set(error,
                  "%s: steps cannot be merged with other files; merge the recordings instead",
                  run->name);

    /* Files name their servers only when there are several to tell apart. */
    for (size_t index = 0; index < opened->count && opened->conversations < 2; index++)
        opened->recordings[index].label = BYTES_ABSENT;
    if (opened->untimed_halves && opened->count > 1)
        json_object_set_new(run->facts, "unordered", json_true());
}

static enum run_result read_files(const struct planned_run *run,
                                  const struct input_options *options, bool is_ahead,
                                  struct sink *sink, struct error *error)
{
    struct opened opened = {.recordings = memory_new(run->files.count * sizeof(struct recording))};
    enum run_result result = RUN_EMPTY;

    open_files(&opened, run, options, sink, error);

    const struct assembly assembly = {
        run->name, opened.recordings, opened.count, options, run->facts, run->directory,
    };

    if (is_ahead && opened.has_whole_machine)
        result = RUN_DECLINED;
    else if (!error_is_set(error) &&
             (opened.is_steps ? stream_read(opened.recordings->source, sink, error)
                              : assemble_run(&assembly, sink, error)))
        result = RUN_RECORDED;

    for (size_t index = 0; index < opened.count; index++)
        source_close(opened.recordings[index].source);
    free(opened.recordings);
    return result;
}

enum run_result run_read(const struct planned_run *run, const struct input_options *options,
                         struct sink *sink, struct error *error)
{
    return read_files(run, options, false, sink, error);
}

enum run_result run_read_ahead(const struct planned_run *run, const struct input_options *options,
                               struct sink *sink, struct error *error)
{
    for (size_t index = 0; index < run->files.count; index++) {
        if (strcmp(run->files.items[index], "-") == 0 || !file_is_regular(run->files.items[index]))
            return RUN_DECLINED;
    }
    return read_files(run, options, true, sink, error);
}
