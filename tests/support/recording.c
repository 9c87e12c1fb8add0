#include "recording.h"

#include "assemble/assemble.h"
#include "base/memory.h"
#include "pipeline/sniff.h"
#include "pipeline/sorter.h"
#include "pipeline/stages.h"
#include "pipeline/stream.h"
#include "step/step.h"

struct collector {
    struct sink sink;
    struct buffer *out;
};

static void collect(struct sink *sink, struct step *step)
{
    step_write(((struct collector *)sink)->out, step);
}

static void close_collector(struct sink *sink)
{
    free(sink);
}

struct sink *collector_new(struct buffer *out)
{
    struct collector *collector = memory_new(sizeof *collector);

    *collector = (struct collector){{.put = collect, .close = close_collector}, out};
    return &collector->sink;
}

bool recording_read(struct bytes text, const char *format, unsigned stages, struct sink *sink)
{
    static const struct options options;
    static struct policy *policy;
    static struct file_sorter *sorter;
    struct error error = {0};

    if (!sorter)
        sorter = sorter_new(NULL);
    if (stages && !policy)
        policy = policy_load(NULL, &error);
    sink = stages_add(&options, policy, stages, sink, &error);

    struct source *source = source_open_text("input", text, &error);
    struct sniffed sniffed = sniff_source(source, format, &error);
    const struct recording recording = {.source = source, .format = sniffed.format};
    const struct assembly assembly = {"input", &recording, 1, &options.input, sorter};

    if (sniffed.kind == FILE_UNKNOWN)
        sniff_refuse("input", &error);
    else if (sniffed.kind == FILE_STEPS)
        stream_read(source, sink, &error);
    else
        assemble_run(&assembly, sink, &error);

    sink_close(sink);
    source_close(source);
    return !error_is_set(&error);
}
