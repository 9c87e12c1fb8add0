#include "judge/compare/compared.h"

#include "base/ascii.h"
#include "judge/compare/hosts.h"
#include "judge/compare/key.h"
#include "judge/compare/names.h"
#include "judge/compare/packing.h"
#include "judge/compare/places.h"

struct file_line comparison_locate(struct comparison *comparison, struct bytes at)
{
    struct file_line place = {0};
    size_t size = at.size;
    int64_t line;

    while (size && is_digit(at.data[size - 1]))
        size--;

    if (bytes_ends(bytes_head(at, size), ":") && !bytes_starts(bytes_from(at, size), "0") &&
        bytes_to_integer(bytes_from(at, size), &line)) {
        place.line = line;
        at.size = size - 1;
    }

    if (at.data)
        place.file = &table_put(&comparison->files, at)->key;
    return place;
}

void file_line_set(json_t *object, const char *key, struct file_line place)
{
    struct buffer text = {0};

    if (!place.file)
        return;

    buffer_add(&text, *place.file);
    if (place.line)
        buffer_printf(&text, ":%lld", (long long)place.line);
    tree_set_text(object, key, buffer_bytes(&text));
    buffer_free(&text);
}

bool comparison_has_sides(const struct comparison *comparison)
{
    return comparison->set_size[SET_LEFT] && comparison->set_size[SET_RIGHT];
}

bool comparison_passed_call_limit(const struct comparison *comparison)
{
    for (size_t index = 0; index < comparison->calls.count; index++) {
        if (comparison->calls.items[index]->kind == CALL_OVERFLOW)
            return true;
    }
    return false;
}

bool comparison_passed_other_limit(const struct comparison *comparison)
{
    for (size_t index = 0; index < comparison->folds.count; index++) {
        if (comparison->folds.items[index]->past_limit)
            return true;
    }
    return false;
}

bool compared_run_is_whole(const struct compared_run *run)
{
    return run->end && !json_is_true(json_object_get(run->end, "cut"));
}

json_t *compared_run_manifest(const struct compared_run *run, struct bytes server)
{
    TREE_EACH (merged, json_object_get(run->begin, "servers")) {
        if (bytes_equal(tree_get_text(merged, "server"), server))
            return json_object_get(merged, "manifest");
    }
    return json_object_get(run->begin, "manifest");
}

enum extent compared_run_extent(const struct compared_run *run, enum aspect aspect)
{
    const json_t *coverage = json_object_get(run->end, "coverage");
    unsigned extent = vocabulary_find(extent_names, tree_get_text(coverage, aspect_names[aspect]));

    /* Only the last step says what a run could show. */
    if (!compared_run_is_whole(run))
        return EXTENT_PARTIAL;

    return extent <= EXTENT_FULL ? extent : EXTENT_NONE;
}

const struct sighting *compared_first_in(const struct comparison *comparison,
                                         const struct compared *item, enum run_set set)
{
    for (size_t index = 0; index < item->seen; index++) {
        if (set == SET_BOTH || comparison->runs.items[item->sightings[index].run].set == set)
            return &item->sightings[index];
    }
    return NULL;
}

enum run_set compared_set(const struct comparison *comparison, const struct compared *item)
{
    if (!comparison_has_sides(comparison))
        return SET_BOTH;
    if (!compared_first_in(comparison, item, SET_RIGHT))
        return SET_LEFT;

    return compared_first_in(comparison, item, SET_LEFT) ? SET_BOTH : SET_RIGHT;
}

bool compared_run_was_signalled(const struct compared_run *run)
{
    const json_t *ending = json_object_get(json_object_get(run->begin, "manifest"), "ending");

    return bytes_is(tree_get_text(ending, "by"), "signal");
}

static bool ended_as_one_with(const struct comparison *comparison, const struct compared_run *run,
                              const struct compared *item)
{
    for (size_t index = 0; index < item->seen; index++) {
        if (compared_run_was_signalled(&comparison->runs.items[item->sightings[index].run]) ==
            compared_run_was_signalled(run))
            return true;
    }
    return false;
}

size_t compared_occasions(const struct comparison *comparison, const struct compared *item,
                          enum run_set set)
{
    size_t count = 0;

    if (item->phase != PHASE_SHUTDOWN)
        return set == SET_BOTH ? comparison->runs.count : comparison->set_size[set];

    for (size_t index = 0; index < comparison->runs.count; index++) {
        const struct compared_run *run = &comparison->runs.items[index];

        count += (set == SET_BOTH || run->set == set) && ended_as_one_with(comparison, run, item);
    }
    return count;
}

bool compared_has_one_answer(const struct compared *item)
{
    for (size_t index = 1; index < item->seen; index++) {
        if (item->sightings[index].answer != item->sightings->answer)
            return false;
    }
    return true;
}

bool compared_has_one_input(const struct compared *item)
{
    for (size_t index = 1; index < item->seen; index++) {
        if (item->sightings[index].input != item->sightings->input)
            return false;
    }
    return true;
}

bool compared_is_routine(const struct compared *effect)
{
    /* A report folds the programs that launch the server, but a change among them is news. */
    bool launches = effect->op == OP_EXEC && effect->ok;

    return (effect->fold.data && !launches) ||
           (effect->op == OP_PROBE && effect->verdict != VERDICT_REVIEW);
}

struct bytes compared_call_label(const struct compared *call)
{
    if (call->name.size)
        return call->name;

    return call->method.size ? call->method : BYTES("(unnamed)");
}

/* Trees, with their text as it was compared */

/* Where evidence is, which is no place in the run. */
static const char *const evidence_fields[] = {"run", "at", "reply_at", "read_at", "sent_at", NULL};

const char *const run_set_names[] = {"left", "right", "both"};

static void normalise(const struct comparison *comparison, const struct places *places,
                      struct buffer *out, struct bytes text)
{
    struct buffer placed = {0};
    struct buffer aligned = {0};

    places_write(places, &placed, text);
    names_write(comparison->names, &aligned, buffer_bytes(&placed));
    hosts_write(out, buffer_bytes(&aligned), comparison->options.generalise);

    buffer_free(&placed);
    buffer_free(&aligned);
}

void comparison_normalise(const struct comparison *comparison, size_t run, struct buffer *out,
                          struct bytes text)
{
    normalise(comparison, comparison->runs.items[run].places, out, text);
}

/* The scanner's limit on nesting bounds the recursion. */
static void normalise_in_place(const struct comparison *comparison, const struct places *places,
                               json_t *tree, struct buffer *scratch)
{
    const char *key;
    size_t index;
    json_t *value;

    if (json_is_string(tree)) {
        buffer_clear(scratch);
        normalise(comparison, places, scratch, tree_text(tree));
        json_string_setn_nocheck(tree, buffer_bytes(scratch).data, scratch->size);
    }

    json_array_foreach (tree, index, value)
        normalise_in_place(comparison, places, value, scratch);

    json_object_foreach (tree, key, value) {
        if (!bytes_among(bytes_of(key), evidence_fields))
            normalise_in_place(comparison, places, value, scratch);
    }
}

static json_t *normalised(const struct comparison *comparison, size_t run, struct bytes server,
                          json_t *tree)
{
    struct buffer scratch = {0};

    normalise_in_place(comparison, places_of(comparison->runs.items[run].places, server), tree,
                       &scratch);
    buffer_free(&scratch);
    return tree;
}

json_t *comparison_normalise_for(const struct comparison *comparison, size_t run,
                                 struct bytes server, const json_t *tree)
{
    return normalised(comparison, run, server, json_deep_copy(tree));
}

json_t *comparison_normalise_tree(const struct comparison *comparison, size_t run,
                                  const json_t *tree)
{
    return comparison_normalise_for(comparison, run, BYTES_ABSENT, tree);
}

static void set_flows(json_t *tree, const struct comparison *comparison,
                      const struct compared *item)
{
    json_t *carries = json_array();
    json_t *flows = json_array();
    const char *source;
    json_t *recorded;

    json_object_foreach (item->flows, source, recorded) {
        json_t *flow = json_is_object(recorded) ? json_deep_copy(recorded) : json_object();

        tree_set_text(flow, "source", bytes_of(source));
        json_array_append_new(flows, normalised(comparison, item->origin, item->server, flow));
        json_array_append(carries, json_object_get(flow, "source"));
    }
    json_object_set_new(tree, "carries", carries);
    json_object_set_new(tree, "flows", flows);
}

void compared_set_stability(json_t *tree, size_t seen, size_t runs)
{
    const char *several = seen == runs ? "deterministic" : "intermittent";

    json_object_set_new(tree, "seen", json_integer((json_int_t)seen));
    json_object_set_new(tree, "runs", json_integer((json_int_t)runs));

    /* One run cannot show that anything is deterministic. */
    json_object_set_new(tree, "stability", json_string(seen == 1 ? "once" : several));
}

static void set_arguments(json_t *tree, const struct comparison *comparison,
                          const struct compared *call)
{
    const struct compared_value *input = call->sightings->input;
    json_t *arguments = input && input->json.size ? tree_parse(input->json) : NULL;

    if (arguments)
        json_object_set_new(tree, call->name.data ? "arguments" : "params",
                            normalised(comparison, call->origin, call->server, arguments));
}

static const struct sighting *sighting_of_origin(const struct compared *item)
{
    size_t index = 0;

    while (index + 1 < item->seen && item->sightings[index].run != item->origin)
        index++;

    return &item->sightings[index];
}

static json_t *list_labelled(const struct compared *effect, const char *label)
{
    json_t *names = json_array();
    struct table seen = {0};

    for (size_t index = 0; index < effect->seen; index++) {
        for (struct bytes rest = effect->sightings[index].arguments; rest.size;) {
            struct bytes line = bytes_cut(&rest, '\n');

            if (bytes_skip(&line, label) && key_count(&seen, line) == 1)
                json_array_append_new(names, tree_string(line));
        }
    }
    table_free(&seen, NULL);
    return names;
}

bool compared_set_contents(json_t *tree, const struct compared *request)
{
    for (size_t index = 0; index < request->seen; index++) {
        if (bytes_is(request->sightings[index].arguments, DETAIL_TOO_MANY))
            return false;
    }

    json_object_set_new(tree, "fields", list_labelled(request, DETAIL_FIELD));
    json_object_set_new(tree, "sends", list_labelled(request, DETAIL_SENDS));
    return true;
}

json_t *compared_to_tree(const struct comparison *comparison, const struct compared *item)
{
    json_t *tree = normalised(comparison, item->origin, item->server, packed_to_tree(item->line));

    tree_set_text(tree, "type", bytes_of(step_type_names[item->type]));

    if (item->type == STEP_EFFECT) {
        if (json_object_get(tree, "route"))
            json_object_set(tree, "example", json_object_get(tree, "target"));
        if (item->op == OP_REQUEST)
            compared_set_contents(tree, item);
        tree_set_text(tree, "target", item->name);
        tree_set_text(tree, "source", item->source);
        tree_set_text(tree, "example", item->example);
        json_object_del(tree, "fold");
        tree_set_text(tree, "fold", item->fold);
    }
    if (item->type == STEP_CALL)
        set_arguments(tree, comparison, item);
    if (item->flows)
        set_flows(tree, comparison, item);

    json_object_set_new(tree, "count", json_integer(sighting_of_origin(item)->count));
    compared_set_stability(tree, item->seen,
                           compared_occasions(comparison, item, compared_set(comparison, item)));

    json_object_del(tree, "side");
    if (comparison_has_sides(comparison))
        json_object_set_new(tree, "side",
                            json_string(run_set_names[compared_set(comparison, item)]));

    return tree;
}
