#include "pipeline/sample.h"

#include "base/file.h"
#include "base/memory.h"
#include "step/step.h"

enum {
    /* A client's transcript may have the calls of many servers before those of the traced one. */
    TRACE_CALL_LIMIT = 50,
    TRANSCRIPT_CALL_LIMIT = 5000,
    NAME_SIZE_LIMIT = 200,
    PIPE_HEAD_SIZE = 16 << 20,
};

struct sampler {
    struct sink sink;
    struct sample *sample;
    size_t calls_left;
    struct error error; /* set to stop the reading */
};

static void note(struct table *table, struct bytes name)
{
    if (name.size)
        table_put(table, bytes_head(name, NAME_SIZE_LIMIT));
}

/* A call whose arguments the log cut has no digest, so its key is the tool alone. */
static void note_tool_call(struct sample *sample, const struct call *call)
{
    struct bytes tool = bytes_head(call->head.tool, NAME_SIZE_LIMIT);
    struct buffer key = {0};

    buffer_add(&key, call->arguments_digest);
    buffer_add_byte(&key, ' ');
    buffer_add(&key, tool);
    table_put(&sample->calls, buffer_bytes(&key))->value = sample;
    table_put(&sample->calls, tool);
    buffer_free(&key);
}

static void note_call(struct sample *sample, const struct call *call)
{
    sample->has_requests = true;
    sample->has_answers |= call->outcome != OUTCOME_UNANSWERED && !call->cancelled;
    sample->is_audit_log |= call->audit.data != NULL;

    if (!bytes_is(call->head.server, "server"))
        note(&sample->labels, call->head.server);
    if (call->head.tool.data)
        note_tool_call(sample, call);
}

static void take_step(struct sink *sink, struct step *step)
{
    struct sampler *sampler = (struct sampler *)sink;

    if (error_is_set(&sampler->error))
        return;

    if (step->type == STEP_SERVER)
        note(&sampler->sample->names, step_text(step, "name"));

    if (step->type != STEP_CALL || step_call(step)->from == SIDE_SERVER)
        return;

    note_call(sampler->sample, step_call(step));
    if (!--sampler->calls_left)
        error_set(&sampler->error, "that is enough");
}

static struct source *open_again(struct source *source, struct error *error)
{
    const char *name = source_name(source);

    if (strcmp(name, "-") != 0 && file_is_regular(name))
        return source_open(name, false, error);

    return source_open_text(
        name, source_peek(source, source_is_followed(source) ? 0 : PIPE_HEAD_SIZE), error);
}

void sample_take(struct sample *sample, const struct recording *recordings, size_t count)
{
    const struct input_options options = {.digests_only = true};
    struct recording *copies = memory_new((count + 1) * sizeof *copies);
    struct assembly assembly = {.name = "", .recordings = copies, .options = &options};
    struct sampler sampler = {{.put = take_step}, sample, TRANSCRIPT_CALL_LIMIT};

    for (size_t index = 0; index < count; index++) {
        struct recording copy = recordings[index];

        copy.source = copy.is_setup ? NULL : open_again(copy.source, &sampler.error);
        if (copy.source)
            copies[assembly.count++] = copy;
        if (format_is_system_log(copy.format))
            sampler.calls_left = TRACE_CALL_LIMIT;
    }

    assemble_run(&assembly, &sampler.sink, &sampler.error);

    for (size_t index = 0; index < assembly.count; index++)
        source_close(copies[index].source);
    free(copies);
}

void sample_free(struct sample *sample)
{
    table_free(&sample->labels, NULL);
    table_free(&sample->names, NULL);
    table_free(&sample->calls, NULL);
}

bool samples_share_server(const struct sample *first, const struct sample *second)
{
    TABLE_EACH (entry, &first->names) {
        if (table_find(&second->names, entry->key))
            return true;
    }
    return !first->names.count || !second->names.count;
}

static bool has_call(const struct sample *sample, struct bytes key)
{
    struct bytes tool = key;
    struct bytes digest = bytes_cut(&tool, ' ');

    if (!digest.size)
        return table_find(&sample->calls, tool);

    return table_find(&sample->calls, key) ||
           table_find(&sample->calls, bytes_from(key, digest.size));
}

bool sample_repeats(const struct sample *transcript, const struct sample *trace)
{
    TABLE_EACH (entry, &trace->calls) {
        if (entry->value && !has_call(transcript, entry->key))
            return false;
    }
    return !transcript->is_audit_log && samples_share_server(transcript, trace);
}
