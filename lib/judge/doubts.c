#include "judge/doubts.h"

#include "base/memory.h"
#include "judge/doubt_finder.h"
#include "step/brief.h"

enum {
    DOUBT_LIMIT = 20,

    EVERY_TOOL = PURPOSE_REPORT | PURPOSE_CHECK | PURPOSE_DIFF | PURPOSE_LEARN | PURPOSE_LIST,
    JUDGES = EVERY_TOOL & ~PURPOSE_LIST,
};

#define KIND(kind) (1U << (kind))

/* What follows from a server that broke down, or from steps that are missing, is not said too. */
enum {
    BROKEN = KIND(DOUBT_FAILED) | KIND(DOUBT_DIED) | KIND(DOUBT_EMPTY),
    MISSING = KIND(DOUBT_CUT) | KIND(DOUBT_PICKED) | KIND(DOUBT_STOPPED),
    SILENT = BROKEN | MISSING | KIND(DOUBT_HANDSHAKE),
};

/* In the order in which they are told. */
static const struct {
    const char *id;
    unsigned purposes;
    unsigned implied_by;
    const char *message;
} kinds[DOUBT_COUNT] = {
    [DOUBT_UNREAD] = {"unread", EVERY_TOOL, 0,
                      "a file that looks like a recording could not be read"},
    [DOUBT_CUT] = {"cut", EVERY_TOOL, 0, "the recording was cut short"},
    [DOUBT_PICKED] = {"picked", EVERY_TOOL, 0, "the recording holds only the steps that pick kept"},
    [DOUBT_STOPPED] = {"stopped", EVERY_TOOL, 0, "the recording ended early"},
    [DOUBT_FAILED] = {"failed", EVERY_TOOL, 0, "the run went wrong"},
    [DOUBT_DIED] = {"died", EVERY_TOOL, KIND(DOUBT_FAILED), "the server ended before its client"},
    [DOUBT_EMPTY] = {"empty", EVERY_TOOL, KIND(DOUBT_FAILED) | KIND(DOUBT_DIED),
                     "the recording is empty"},
    [DOUBT_HANDSHAKE] = {"handshake", EVERY_TOOL, BROKEN | MISSING,
                         "the server did not shake hands"},
    [DOUBT_LIST] = {"list", EVERY_TOOL, 0, "the server did not list all that it offers"},
    [DOUBT_UNANSWERED] = {"unanswered", PURPOSE_DIFF | PURPOSE_LEARN, SILENT,
                          "a call got no reply"},
    [DOUBT_NO_PROTOCOL] = {"no-protocol", PURPOSE_REPORT | PURPOSE_CHECK, SILENT,
                           "the recording holds no protocol, so no effect can be tied to a call"},
    [DOUBT_NO_EFFECTS] = {"no-effects", PURPOSE_REPORT, BROKEN | MISSING,
                          "the recording could not have shown what the server did to processes, "
                          "files or the network"},
    [DOUBT_UNSEEN] = {"unseen", JUDGES, KIND(DOUBT_EMPTY) | MISSING,
                      "the recording misses part of what happened"},
    [DOUBT_UNCHECKED] = {"unchecked", PURPOSE_REPORT | PURPOSE_CHECK, MISSING,
                         "a rule could not be applied"},
    [DOUBT_TASK] = {"task", PURPOSE_REPORT | PURPOSE_LEARN, SILENT,
                    "a call did not end as the task expected"},
    [DOUBT_NO_SUCCESS] = {"no-success", PURPOSE_REPORT,
                          SILENT | KIND(DOUBT_NO_PROTOCOL) | KIND(DOUBT_TASK),
                          "the recording holds no call that succeeded"},
    [DOUBT_UNEXERCISED] = {"unexercised", PURPOSE_REPORT, SILENT | KIND(DOUBT_NO_SUCCESS),
                           "a tool that had to be exercised was not"},
};

struct doubts {
    enum purpose purpose;
    size_t runs;
    json_t *last;
    json_t *all;

    /* Of the run in hand. `name` is NULL between runs. */
    json_t *name;
    struct doubt_finder whole;
    struct table merged; /* the label of a server that was recorded apart -> its finder */
};

struct doubts *doubts_new(enum purpose purpose)
{
    struct doubts *doubts = memory_new(sizeof *doubts);

    *doubts = (struct doubts){.purpose = purpose, .last = json_array(), .all = json_array()};
    return doubts;
}

static void note_unread(struct doubt_finder *finder, const json_t *files)
{
    TREE_EACH (file, files) {
        buffer_printf(&finder->text, "%.*s: %.*s", BYTES_PRINTF(tree_get_text(file, "name")),
                      BYTES_PRINTF(tree_get_text(file, "reason")));
        doubt_finder_note(finder, DOUBT_UNREAD, NULL);
    }
}

static void add_merged_server(struct doubts *doubts, const json_t *server)
{
    struct table_entry *entry = table_put(&doubts->merged, tree_get_text(server, "server"));

    if (!entry->value) {
        entry->value = memory_new(sizeof(struct doubt_finder));
        doubt_finder_begin(entry->value, json_object_get(server, "manifest"));
    }
}

/* A stream that was cut can begin with any step. */
static void begin_run(struct doubts *doubts, struct step *step)
{
    json_t *run = step->type == STEP_RUN ? step_to_tree(step) : NULL;
    struct bytes name = step_head(step)->run;

    doubts->runs++;
    doubts->name = tree_string(name.data ? name : BYTES("-"));

    doubt_finder_begin(&doubts->whole, json_object_get(run, "manifest"));
    TREE_EACH (server, json_object_get(run, "servers"))
        add_merged_server(doubts, server);

    note_unread(&doubts->whole, json_object_get(run, "unread"));
    if (json_object_get(run, "picked"))
        doubt_finder_note(&doubts->whole, DOUBT_PICKED, NULL);
    json_decref(run);
}

static void tell_doubt(struct doubts *doubts, enum doubt_kind kind, json_t *found,
                       struct bytes server)
{
    json_t *doubt = json_pack("{ss ss sO si}", "kind", kinds[kind].id, "message",
                              kinds[kind].message, "run", doubts->name, "seen", 1);

    json_object_update(doubt, found);
    tree_set_text(doubt, "server", server);

    json_t *seen = json_object_get(doubt_find_alike(doubts->all, doubt), "seen");

    if (seen)
        json_integer_set(seen, json_integer_value(seen) + 1);
    else if (json_array_size(doubts->all) < DOUBT_LIMIT)
        json_array_append_new(doubts->all, json_deep_copy(doubt));
    json_array_append_new(doubts->last, doubt);
}

/* Returns the kinds in `told`, and those that it added. */
static unsigned tell(struct doubts *doubts, const struct doubt_finder *finder, struct bytes server,
                     unsigned told)
{
    for (enum doubt_kind kind = 0; kind < DOUBT_COUNT; kind++) {
        if (!(kinds[kind].purposes & doubts->purpose) || kinds[kind].implied_by & told)
            continue;

        for (size_t index = 0; index < json_array_size(finder->found[kind]); index++) {
            tell_doubt(doubts, kind, json_array_get(finder->found[kind], index), server);
            told |= KIND(kind);
        }
    }
    return told;
}

/* A run needs one call that succeeded, whichever of its servers had it. */
static void end_merged_servers(struct doubts *doubts, const json_t *end)
{
    TREE_EACH (server, json_object_get(end, "servers")) {
        struct doubt_finder *finder = table_get(&doubts->merged, tree_get_text(server, "server"));

        if (finder) {
            doubt_finder_end(finder, end, server);
            doubts->whole.has_success |= finder->has_success;
        }
    }
}

static void free_finder(void *finder)
{
    doubt_finder_free(finder);
    free(finder);
}

static void forget_run(struct doubts *doubts)
{
    doubt_finder_free(&doubts->whole);
    table_free(&doubts->merged, free_finder);
    json_decref(doubts->name);
    doubts->name = NULL;
}

/* `step` is NULL if the run has no `end`. */
static void end_run(struct doubts *doubts, const struct step *step)
{
    struct doubt_finder *whole = &doubts->whole;
    json_t *end = step ? step_to_tree(step) : NULL;

    end_merged_servers(doubts, end);

    /* Beside servers that were recorded apart, any other has only a transcript. */
    if (!doubts->merged.count || !json_object_get(end, "servers"))
        doubt_finder_end(whole, end, end);
    else if (whole->has_calls)
        doubt_finder_end(whole, end, NULL);

    if (!end || json_is_true(json_object_get(end, "cut")))
        doubt_finder_note(whole, DOUBT_CUT, NULL);
    if (!whole->has_success)
        doubt_finder_note(whole, DOUBT_NO_SUCCESS, NULL);

    json_array_clear(doubts->last);

    unsigned told = tell(doubts, whole, BYTES_ABSENT, 0);

    TABLE_EACH (entry, &doubts->merged)
        tell(doubts, entry->value, entry->key, told & MISSING);

    forget_run(doubts);
    json_decref(end);
}

void doubts_take(struct doubts *doubts, struct step *step)
{
    if (step->type == STEP_RUN && doubts->name)
        end_run(doubts, NULL);
    if (!doubts->name)
        begin_run(doubts, step);

    struct doubt_finder *own =
        doubts->merged.count ? table_get(&doubts->merged, step_head(step)->server) : NULL;

    if (step->type == STEP_END)
        end_run(doubts, step);
    else
        doubt_finder_take(own ? own : &doubts->whole, step);
}

const json_t *doubts_of_last_run(const struct doubts *doubts)
{
    return doubts->last;
}

const json_t *doubts_finish(struct doubts *doubts)
{
    if (doubts->name)
        end_run(doubts, NULL);

    if (!doubts->runs++) {
        doubts->name = json_string("-");
        doubt_finder_note(&doubts->whole, DOUBT_EMPTY, NULL);
        tell(doubts, &doubts->whole, BYTES_ABSENT, 0);
        forget_run(doubts);
    }
    return doubts->all;
}

void doubts_free(struct doubts *doubts)
{
    forget_run(doubts);
    json_decref(doubts->last);
    json_decref(doubts->all);
    free(doubts);
}

void doubt_write(struct buffer *out, const json_t *doubt)
{
    struct bytes detail = tree_get_text(doubt, "detail");

    if (json_object_get(doubt, "server"))
        buffer_printf(out, "for %s, ", tree_get_text(doubt, "server").data);
    buffer_add(out, tree_get_text(doubt, "message"));
    buffer_add_string(out, detail.size ? ": " : "");
    buffer_add(out, bytes_head(detail, detail.size - bytes_ends(detail, ".")));
}

void doubt_write_among(struct buffer *out, const json_t *doubt, size_t runs)
{
    size_t seen = (size_t)json_integer_value(json_object_get(doubt, "seen"));

    if (seen < runs) {
        buffer_printf(out, "in %.*s", BYTES_PRINTF(tree_get_text(doubt, "run")));
        if (seen > 1) {
            buffer_add_string(out, " and ");
            brief_count(out, seen - 1, "more run");
        }
        buffer_add_string(out, ", ");
    }
    doubt_write(out, doubt);
}
