#include "base/file.h"
#include "base/memory.h"
#include "step/step.h"

enum {
    FLUSH_SIZE = 128 << 10,
};

struct step_writer {
    struct sink sink;
    FILE *stream;
    bool eager;
    struct buffer lines;
    struct error *error;
};

static void flush(struct step_writer *writer)
{
    file_print(writer->stream, buffer_bytes(&writer->lines), writer->error);
    buffer_clear(&writer->lines);
}

static void writer_put(struct sink *sink, struct step *step)
{
    struct step_writer *writer = (struct step_writer *)sink;

    if (step->type == STEP_RUN && step_boolean(step, "follow", false))
        writer->eager = true;

    step_write(&writer->lines, step);
    if (writer->eager || writer->lines.size >= FLUSH_SIZE)
        flush(writer);
}

static void writer_wait(struct sink *sink)
{
    flush((struct step_writer *)sink);
}

static void writer_close(struct sink *sink)
{
    struct step_writer *writer = (struct step_writer *)sink;

    flush(writer);
    buffer_free(&writer->lines);
    free(writer);
}

struct sink *writer_new(FILE *stream, bool eager, struct error *error)
{
    struct step_writer *writer = memory_new(sizeof *writer);

    writer->sink = (struct sink){.put = writer_put, .close = writer_close, .wait = writer_wait};
    writer->stream = stream;
    writer->eager = eager;
    writer->error = error;
    return &writer->sink;
}
