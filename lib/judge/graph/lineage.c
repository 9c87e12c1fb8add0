#include "judge/graph/lineage.h"

#include <stdio.h>

enum {
    NAME_SIZE_LIMIT = 200,
};

/* A span within its trace, or a task or a forwarded span within its server. */
struct name {
    const char *kind;
    struct bytes scope;
    struct bytes id;
};

static struct bytes key_of(struct lineage *lineage, struct name name)
{
    buffer_clear(&lineage->key);
    buffer_printf(&lineage->key, "%s %.*s %.*s", name.kind,
                  BYTES_PRINTF(bytes_head(name.scope, NAME_SIZE_LIMIT)),
                  BYTES_PRINTF(bytes_head(name.id, NAME_SIZE_LIMIT)));
    return buffer_bytes(&lineage->key);
}

static struct table_entry *find(struct lineage *lineage, struct name name)
{
    return name.id.size ? table_find(&lineage->owners, key_of(lineage, name)) : NULL;
}

/* A name that two calls claim is nobody's. */
static void claim(struct lineage *lineage, struct name name, int64_t call)
{
    if (!name.id.size)
        return;

    struct table_entry *taken = find(lineage, name);

    if (taken)
        taken->value = NULL;
    else
        table_put(&lineage->owners, key_of(lineage, name))->value = (void *)(intptr_t)call;

    if (lineage->owners.count > lineage->limit)
        table_remove(&lineage->owners, lineage->owners.oldest);
}

static void add_parent(struct lineage *lineage, struct name name, const char *via,
                       const char *evidence, struct causes *causes)
{
    struct table_entry *entry = find(lineage, name);

    if (!entry || !entry->value)
        return;

    struct cause cause = {.call = (intptr_t)entry->value, .grade = GRADE_DECLARED, .via = via};

    snprintf(cause.evidence, sizeof cause.evidence, "%s", evidence);
    causes_add(causes, &cause);
    table_touch(&lineage->owners, entry);
}

/* W3C Trace Context: VERSION-TRACE-SPAN-FLAGS. */
static struct name span_in(const struct wire *meta, struct arena *arena)
{
    struct bytes rest = wire_text(wire_get(meta, "traceparent"), arena);
    struct name name = {.kind = "span"};

    bytes_cut(&rest, '-');
    name.scope = bytes_cut(&rest, '-');
    name.id = bytes_cut(&rest, '-');
    return name;
}

static struct name span_of(struct step *step, struct bytes id)
{
    return (struct name){"span", step_text(step, "trace_id"), id};
}

/* The context that a request in flight handed to its server. */
static struct name handed_over(struct step *step, const struct wire *meta)
{
    return (struct name){"handed", step_text(step, "server"), span_in(meta, &step->arena).id};
}

static struct name task_in(struct step *step, const struct wire *holder)
{
    return (struct name){"task", step_text(step, "server"),
                         wire_text(wire_get(holder, "taskId"), &step->arena)};
}

void lineage_take_request(struct lineage *lineage, struct step *step, struct causes *causes)
{
    int64_t call = step_integer(step, "call", 0);
    const struct wire *meta = step_wire(step, "meta", &lineage->scanner);

    if (meta) {
        const struct wire *task = wire_get(meta, "io.modelcontextprotocol/related-task");

        add_parent(lineage, task_in(step, task), "task", "it names the task of that call", causes);
        add_parent(lineage, span_in(meta, &step->arena), "span",
                   "its traceparent is the span of that call", causes);

        if (step_is(step, "from", "server"))
            add_parent(lineage, handed_over(step, meta), "span",
                       "the server passed on the traceparent of that call", causes);
        else
            claim(lineage, handed_over(step, meta), call);
    }

    if (!step_has(step, "span_id"))
        return;

    const struct wire *links = step_wire(step, "span_links", &lineage->scanner);

    add_parent(lineage, span_of(step, step_text(step, "parent_span_id")), "span",
               "its parent span is that call", causes);
    WIRE_EACH_ELEMENT (link, links)
        add_parent(lineage, span_of(step, wire_text(link, &step->arena)), "span",
                   "its span links to that call", causes);
    claim(lineage, span_of(step, step_text(step, "span_id")), call);
}

void lineage_take_result(struct lineage *lineage, struct step *step, const struct wire *result)
{
    int64_t call = step_integer(step, "call", 0);
    const struct wire *meta = step_wire(step, "meta", &lineage->scanner);
    struct name announced = span_in(wire_get(result, "_meta"), &step->arena);

    if (meta && !step_is(step, "from", "server")) {
        struct table_entry *handed = find(lineage, handed_over(step, meta));

        if (handed)
            table_remove(&lineage->owners, handed);
    }

    /* A result that only repeats the request's context has no span of its own. */
    if (!bytes_equal(announced.id, span_in(meta, &step->arena).id))
        claim(lineage, announced, call);
    if (wire_get(result, "task"))
        claim(lineage, task_in(step, wire_get(result, "task")), call);
}

void lineage_free(struct lineage *lineage)
{
    table_free(&lineage->owners, NULL);
    buffer_free(&lineage->key);
    wire_scanner_free(&lineage->scanner);
}
