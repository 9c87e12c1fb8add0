#include "pipeline/run.h"

#include <sys/resource.h>

#include "base/file.h"
#include "base/memory.h"
#include "input/formats.h"
#include "pipeline/grouping.h"
#include "pipeline/other_files.h"
#include "pipeline/sorter.h"
#include "pipeline/stream.h"

enum {
    FEW_FILES = 100,
};

struct opened {
    struct opened_file *items;
    size_t count;
    size_t capacity;
    bool is_steps;
    bool has_whole_machine;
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

/* A pattern in the shell also names whatever was saved beside the runs. */
static void refuse_unless_recording(struct source *source, const struct sniffed *sniffed,
                                    struct error *error)
{
    const char *name = source_name(source);

    if (sniffed->kind == FILE_STEPS || source_is_followed(source))
        return;

    if (file_packing(source))
        error_set(error, "%s: cannot be read, since %s", name, file_packing(source));
    else if (file_is_own_output(source))
        error_set(error, "%s: this is an output of mcpsift, and no recording", name);
}

static void open_file(struct opened *opened, const struct run_part *part, size_t index,
                      const struct input_options *options, struct sink *sink, struct error *error)
{
    struct source *source = source_open(part->files.items[index], options->follow, error);

    if (!source)
        return;

    source_on_wait(source, notice_wait, sink);

    struct sniffed sniffed = sniff_source(source, part->manifest ? NULL : options->from, error);
    struct recording recording = {source, sniffed.format, .is_setup = index < part->setup_count};

    LIST_ADD(opened, (struct opened_file){recording, part, sniffed.set_prefix_size});
    opened->is_steps |= sniffed.kind == FILE_STEPS;
    opened->has_whole_machine |= sniffed.format && sniffed.format->whole_machine;

    if (!options->from && !part->manifest)
        refuse_unless_recording(source, &sniffed, error);
    if (sniffed.kind == FILE_UNKNOWN)
        sniff_refuse(source_name(source), error);
}

/* Beside another log, an archive with no MCP in it holds the requests that the server made. */
static void tell_archives_apart(struct recording *recording)
{
    const char *path = source_name(recording->source);
    struct buffer text = {0};
    struct error unreadable = {0};

    if (recording->format == &har_format && file_is_regular(path) &&
        file_read(path, WIRE_SIZE_LIMIT, &text, &unreadable) &&
        bytes_contains(buffer_bytes(&text), "\"entries\"") &&
        !bytes_contains(buffer_bytes(&text), "jsonrpc"))
        recording->format = &http_format;

    buffer_free(&text);
}

static void open_files(struct opened *opened, const struct planned_run *run,
                       const struct input_options *options, struct sink *sink, struct error *error)
{
    for (const struct run_part *part = run->items; part < run->items + run->count; part++) {
        for (size_t index = 0; index < part->files.count && !error_is_set(error); index++) {
            if (opened->count == FEW_FILES)
                allow_many_files();
            open_file(opened, part, index, options, sink, error);
        }
    }

    for (size_t index = 0; opened->count > 1 && !options->from && index < opened->count; index++)
        tell_archives_apart(&opened->items[index].recording);

    if (opened->is_steps && (opened->count > 1 || run->count > 1))
        error_set(error,
                  "%s: steps cannot be merged with other files; merge the recordings instead",
                  run->items[0].name);
}

static bool assemble(const struct planned_run *run, const struct opened *opened,
                     const struct input_options *options, struct file_sorter *sorter,
                     struct sink *sink, struct error *error)
{
    struct grouping grouping = {0};
    bool is_grouped = grouping_make(&grouping, run, opened->items, opened->count, options, error);

    for (size_t index = 0; index < grouping.count; index++)
        grouping.items[index].sorter = sorter;

    bool has_events =
        is_grouped &&
        (grouping.count == 1 ? assemble_run(grouping.items, sink, error)
                             : assemble_merged_run(grouping.items, grouping.count, sink, error));

    grouping_free(&grouping);
    return has_events;
}

static enum run_result read_files(const struct planned_run *run,
                                  const struct input_options *options, struct file_sorter *sorter,
                                  bool is_ahead, struct sink *sink, struct error *error)
{
    struct opened opened = {0};
    enum run_result result = RUN_EMPTY;

    open_files(&opened, run, options, sink, error);

    if (is_ahead && opened.has_whole_machine)
        result = RUN_DECLINED;
    else if (!error_is_set(error) &&
             (opened.is_steps ? stream_read(opened.items->recording.source, sink, error)
                              : assemble(run, &opened, options, sorter, sink, error)))
        result = RUN_RECORDED;

    for (size_t index = 0; index < opened.count; index++)
        source_close(opened.items[index].recording.source);
    free(opened.items);
    return result;
}

enum run_result run_read(const struct planned_run *run, const struct input_options *options,
                         struct file_sorter *sorter, struct sink *sink, struct error *error)
{
    return read_files(run, options, sorter, false, sink, error);
}

enum run_result run_read_ahead(const struct planned_run *run, const struct input_options *options,
                               struct sink *sink, struct error *error)
{
    for (const struct run_part *part = run->items; part < run->items + run->count; part++) {
        for (size_t index = 0; index < part->files.count; index++) {
            const char *path = part->files.items[index];

            if (strcmp(path, "-") == 0 || !file_is_regular(path))
                return RUN_DECLINED;
        }
    }
    struct file_sorter *sorter = sorter_new(NULL);
    enum run_result result = read_files(run, options, sorter, true, sink, error);

    sorter_free(sorter);
    return result;
}
