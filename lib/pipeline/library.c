/* The installed interface, over the same pipeline that the tools use. */
#include "base/memory.h"
#include "mcpsift.h"
#include "mcpsift/pipeline.h"
#include "step/step.h"

struct mcpsift_reader {
    struct options options;
    struct words operands;
    unsigned stages;
    struct arena arena;
    struct error error;
};

struct mcpsift_step {
    struct step *step;
};

struct visitor_sink {
    struct sink sink;
    mcpsift_visitor *visitor;
    void *context;
    struct error *error;
    bool stopped;
};

/* An option and where its value goes. */
struct library_option {
    const char *name;
    const char **text;
    struct words *words;
    long *number;
    bool *on;
    unsigned stages;
};

const char *mcpsift_version(void)
{
    return MCPSIFT_VERSION;
}

struct mcpsift_reader *mcpsift_reader_new(void)
{
    return memory_new(sizeof(struct mcpsift_reader));
}

void mcpsift_reader_free(struct mcpsift_reader *reader)
{
    if (!reader)
        return;

    free(reader->operands.items);
    free(reader->options.context.expected_hosts.items);
    arena_free(&reader->arena);
    free(reader);
}

static bool apply(struct mcpsift_reader *reader, const struct library_option *setting,
                  const char *value)
{
    int64_t number;

    reader->stages |= setting->stages;
    if (setting->on)
        *setting->on = true;
    else if (setting->text && value)
        *setting->text = value;
    else if (setting->words && value)
        words_add(setting->words, value);
    else if (setting->number && bytes_to_integer(bytes_of(value), &number))
        *setting->number = (long)number;
    else if (!setting->stages)
        return error_set(&reader->error, "the option %s needs a value", setting->name);
    return true;
}

int mcpsift_reader_set(struct mcpsift_reader *reader, const char *name, const char *value)
{
    struct input_options *input = &reader->options.input;
    struct context_options *context = &reader->options.context;
    const struct library_option settings[] = {
        {"from", .text = &input->from},
        {"exe", .text = &input->exe},
        {"clock-offset", .text = &input->clock_offset},
        {"pid", .number = &input->pid},
        {"merge", .on = &input->merge},
        {"digests-only", .on = &input->digests_only},
        {"project", .text = &context->project},
        {"home", .text = &context->home},
        {"server-dir", .text = &context->server_directory},
        {"expect-host", .words = &context->expected_hosts},
        {"policy", .text = &context->policy},
        {"key", .text = &reader->options.redact.key},
        {"effects", .stages = STAGE_EFFECTS},
        {"check", .stages = STAGE_EFFECTS | STAGE_CAUSES | STAGE_CHECK},
        {"redact", .stages = STAGE_EFFECTS | STAGE_REDACT},
    };

    reader->error = (struct error){0};
    for (size_t index = 0; index < COUNT_OF(settings); index++) {
        if (strcmp(settings[index].name, name) == 0)
            return apply(reader, &settings[index], arena_copy(&reader->arena, bytes_of(value)).data)
                       ? 0
                       : -1;
    }

    error_set(&reader->error, "there is no option %s", name);
    return -1;
}

void mcpsift_reader_add(struct mcpsift_reader *reader, const char *path)
{
    words_add(&reader->operands, arena_copy(&reader->arena, bytes_of(path)).data);
}

static void visit_step(struct sink *sink, struct step *step)
{
    struct visitor_sink *visit = (struct visitor_sink *)sink;

    if (visit->stopped || visit->visitor(&(struct mcpsift_step){step}, visit->context) == 0)
        return;

    visit->stopped = true;
    error_set(visit->error, "stopped by the caller");
}

int mcpsift_reader_run(struct mcpsift_reader *reader, mcpsift_visitor *visit, void *context)
{
    struct visitor_sink state = {{.put = visit_step}, visit, context, &reader->error, false};

    reader->error = (struct error){0};
    pipeline_run(&reader->options, &reader->operands, reader->stages, &state.sink, &reader->error);

    if (state.stopped)
        return 1;
    return error_is_set(&reader->error) ? -1 : 0;
}

const char *mcpsift_reader_error(const struct mcpsift_reader *reader)
{
    return reader->error.message;
}

const char *mcpsift_step_line(struct mcpsift_step *step)
{
    struct buffer *line = &step->step->scratch;

    buffer_clear(line);
    step_write(line, step->step);
    return arena_copy(&step->step->arena, bytes_trim(buffer_bytes(line))).data;
}

const char *mcpsift_step_json(struct mcpsift_step *step, const char *field)
{
    return arena_copy(&step->step->arena, step_json(step->step, field)).data;
}

const char *mcpsift_step_text(struct mcpsift_step *step, const char *field, size_t *size)
{
    struct bytes text = arena_copy(&step->step->arena, step_text(step->step, field));

    if (size)
        *size = text.size;
    return text.data;
}
