#include "judge/graph/parents.h"

#include <stdio.h>

#include "step/step.h"

enum {
    NAME_SIZE_LIMIT = 200,
};

/* A span within its trace, or a task or a forwarded span within its server. */
struct parent_name {
    const char *kind;
    struct bytes scope;
    struct bytes id;
};

static struct bytes key_of(struct parents *parents, struct parent_name name)
{
    buffer_clear(&parents->key);
    buffer_printf(&parents->key, "%s %.*s %.*s", name.kind,
                  BYTES_PRINTF(bytes_head(name.scope, NAME_SIZE_LIMIT)),
                  BYTES_PRINTF(bytes_head(name.id, NAME_SIZE_LIMIT)));
    return buffer_bytes(&parents->key);
}

static struct table_entry *find(struct parents *parents, struct parent_name name)
{
    return name.id.size ? table_find(&parents->owners, key_of(parents, name)) : NULL;
}

/* A name that two calls claim is nobody's. */
static void claim(struct parents *parents, struct parent_name name, int64_t call)
{
    if (!name.id.size)
        return;

    struct table_entry *taken = find(parents, name);

    if (taken)
        taken->value = NULL;
    else
        table_put(&parents->owners, key_of(parents, name))->value = (void *)(intptr_t)call;

    if (parents->owners.count > parents->limit)
        table_remove(&parents->owners, parents->owners.oldest);
}

static void add_parent(struct parents *parents, struct parent_name name, const char *via,
                       const char *evidence, struct causes *causes)
{
    struct table_entry *entry = find(parents, name);

    if (!entry || !entry->value)
        return;

    struct cause cause = {.call = (intptr_t)entry->value, .grade = GRADE_DECLARED, .via = via};

    snprintf(cause.evidence, sizeof cause.evidence, "%s", evidence);
    causes_add(causes, &cause);
    table_touch(&parents->owners, entry);
}

/* W3C Trace Context: VERSION-TRACE-SPAN-FLAGS. */
static struct parent_name span_in(const struct wire *meta, struct arena *arena)
{
    struct bytes rest = wire_text(wire_get(meta, "traceparent"), arena);
    struct parent_name name = {.kind = "span"};

    bytes_cut(&rest, '-');
    name.scope = bytes_cut(&rest, '-');
    name.id = bytes_cut(&rest, '-');
    return name;
}

static struct parent_name span_of(struct step *step, struct bytes id)
{
    return (struct parent_name){"span", step_call(step)->trace_id, id};
}

/* The context that a request in flight handed to its server. */
static struct parent_name handed_over(struct step *step, const struct wire *meta)
{
    return (struct parent_name){"handed", step_head(step)->server, span_in(meta, &step->arena).id};
}

static struct parent_name task_in(struct step *step, const struct wire *holder)
{
    return (struct parent_name){"task", step_head(step)->server,
                                wire_text(wire_get(holder, "taskId"), &step->arena)};
}

void parents_take_request(struct parents *parents, struct step *step, struct causes *causes)
{
    int64_t call = step_head(step)->call;
    const struct wire *meta = step_scan(step, step_call(step)->meta);

    if (meta) {
        const struct wire *task = wire_get(meta, "io.modelcontextprotocol/related-task");

        add_parent(parents, task_in(step, task), "task", "it names the task of that call", causes);
        add_parent(parents, span_in(meta, &step->arena), "span",
                   "its traceparent is the span of that call", causes);

        if (step_call(step)->from == SIDE_SERVER)
            add_parent(parents, handed_over(step, meta), "span",
                       "the server passed on the traceparent of that call", causes);
        else
            claim(parents, handed_over(step, meta), call);
    }

    if (!step_call(step)->span_id.data)
        return;

    const struct wire *links = step_scan(step, step_call(step)->span_links);

    add_parent(parents, span_of(step, step_call(step)->parent_span_id), "span",
               "its parent span is that call", causes);
    WIRE_EACH_ELEMENT (link, links)
        add_parent(parents, span_of(step, wire_text(link, &step->arena)), "span",
                   "its span links to that call", causes);
    claim(parents, span_of(step, step_call(step)->span_id), call);
}

void parents_take_result(struct parents *parents, struct step *step, const struct wire *result)
{
    int64_t call = step_head(step)->call;
    const struct wire *meta = step_scan(step, step_call(step)->meta);
    struct parent_name announced = span_in(wire_get(result, "_meta"), &step->arena);

    if (meta && step_call(step)->from != SIDE_SERVER) {
        struct table_entry *handed = find(parents, handed_over(step, meta));

        if (handed)
            table_remove(&parents->owners, handed);
    }

    /* A result that only repeats the request's context has no span of its own. */
    if (!bytes_equal(announced.id, span_in(meta, &step->arena).id))
        claim(parents, announced, call);
    if (wire_get(result, "task"))
        claim(parents, task_in(step, wire_get(result, "task")), call);
}

void parents_free(struct parents *parents)
{
    table_free(&parents->owners, NULL);
    buffer_free(&parents->key);
}
