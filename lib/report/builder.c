#include "report/builder.h"

#include <math.h>

enum {
    FIELDS_SHOWN = 8,
};

/* The report sets these only where they apply, and a stream may hold fields of the same names. */
static const char *const own_fields[] = {
    "details",        "call_id", "parent_id",      "contract", "nothing",
    "folded_summary", "ending",  "arguments_vary", "where",    "fingerprint",
};

void builder_set_seconds(json_t *object, const char *key, double seconds)
{
    if (isfinite(seconds * 1e6))
        json_object_set_new(object, key, json_real(round(seconds * 1e6) / 1e6));
}

static void set_number(json_t *object, const char *key, int64_t number)
{
    if (number > 0)
        json_object_set_new(object, key, json_integer(number));
}

static void set_place(struct builder *builder, json_t *object, const char *key, size_t run,
                      struct file_line at)
{
    file_line_set(object, key, at);
    if (at.file)
        table_put(&builder->shown[run], tree_get_text(object, key));
}

static json_t *describe_sighting(struct builder *builder, const struct compared *item,
                                 const struct sighting *sighting)
{
    const struct compared_run *run = &builder->comparison->runs.items[sighting->run];
    json_t *object = json_pack("{s:I, s:I}", "run", (json_int_t)sighting->run, "count",
                               (json_int_t)sighting->count);

    set_place(builder, object, "at", sighting->run, sighting->at);
    set_place(builder, object, "reply_at", sighting->run, sighting->reply_at);
    if (item->phase != PHASE_INSTALL)
        builder_set_seconds(object, "offset", sighting->time - run->first_time);
    builder_set_seconds(object, "duration", sighting->duration);
    set_number(object, "call", sighting->call);
    set_number(object, "pid", sighting->pid);

    if (sighting->answer) {
        tree_set_text(object, "outcome", bytes_of(outcome_names[sighting->answer->outcome]));
        tree_set_text(object, "result_digest", sighting->answer->digest);
    }
    return object;
}

static bool was_recorded_once(const struct compared *item)
{
    return item->phase == PHASE_INSTALL && item->type != STEP_FINDING;
}

json_t *builder_claim(struct builder *builder, const struct compared *item, char letter,
                      size_t number)
{
    json_t *tree = compared_to_tree(builder->comparison, item);
    json_t *sightings = json_array();

    for (size_t index = 0; index < item->seen; index++)
        json_array_append_new(sightings, describe_sighting(builder, item, &item->sightings[index]));

    /* Every run starts from one set-up, whose log is not new evidence each time. */
    if (was_recorded_once(item))
        compared_set_stability(tree, 1, 1);

    for (size_t index = 0; index < COUNT_OF(own_fields); index++)
        json_object_del(tree, own_fields[index]);

    if (item->type == STEP_CALL && json_object_get(tree, "id"))
        json_object_set(tree, "request_id", json_object_get(tree, "id"));

    json_object_set_new(tree, "id", json_sprintf("%c%zu", letter, number));
    json_object_set_new(tree, "sightings", sightings);
    return tree;
}

json_t *builder_details(json_t *object)
{
    if (!json_object_get(object, "details"))
        json_object_set_new(object, "details", json_array());

    return json_object_get(object, "details");
}

void builder_add_detail(struct builder *builder, json_t *object)
{
    wording_append(builder_details(object), &builder->text);
}

void builder_add_fields(const struct builder *builder, json_t *object, const json_t *fields)
{
    if (json_array_size(fields))
        say_detail(object, REPORT_FIELDS_OPENING "{}.",
                   listed(fields, builder->list_folded ? json_array_size(fields) : FIELDS_SHOWN));
}

static const char *verb_of(const struct compared *carrier)
{
    if (carrier->type != STEP_EFFECT || operation_is_network(carrier->op))
        return "sent";

    return carrier->op == OP_EXEC ? "passed" : "written";
}

void builder_add_flow(struct builder *builder, json_t *object, const json_t *flow,
                      const struct compared *item)
{
    bool in_result = item->type == STEP_CALL && item->from == SIDE_CLIENT;
    struct bytes encoding = tree_get_text(flow, "encoding");
    struct bytes read_at = evidence_shorten(builder->directory, tree_get_text(flow, "read_at"));
    struct bytes sent_at = evidence_shorten(builder->directory, tree_get_text(flow, "sent_at"));
    size_t carrying = 0;

    for (size_t index = 0; index < item->seen; index++)
        carrying += item->sightings[index].carries;

    say(&builder->text, "{} bytes of {}{ in % encoding}{, read at %}",
        in_result ? "The result carries" : "Carries", member(flow, "source"),
        bytes_is(encoding, "plain") ? BYTES("") : encoding, read_at);
    if (sent_at.size)
        say(&builder->text, "{} {} at {}", read_at.size ? " and" : ",", verb_of(item), sent_at);
    if (carrying < item->seen)
        say(&builder->text, " (in {} of these {} runs)", carrying, item->seen);
    buffer_add_byte(&builder->text, '.');
    builder_add_detail(builder, object);
}

void builder_add_flows(struct builder *builder, json_t *tree, const struct compared *item)
{
    TREE_EACH (flow, item->flows ? json_object_get(tree, "flows") : NULL)
        builder_add_flow(builder, tree, flow, item);
}

json_t *builder_manifest(const struct builder *builder, size_t run, const char *section)
{
    if (run >= builder->comparison->runs.count)
        return NULL;

    json_t *manifest = json_object_get(builder->comparison->runs.items[run].begin, "manifest");

    return section ? json_object_get(manifest, section) : manifest;
}

bool context_assumes(const json_t *context, const char *field)
{
    TREE_EACH (name, json_object_get(context, "assumed")) {
        if (bytes_is(tree_text(name), field))
            return true;
    }
    return false;
}

void builder_write(struct builder *builder, size_t run, struct bytes text)
{
    comparison_normalise(builder->comparison, run, &builder->text, text);
}

void builder_write_aspects(struct builder *builder, enum aspect first, enum extent extent,
                           const char *ending)
{
    json_t *names = json_array();

    for (size_t aspect = first; aspect < ASPECT_COUNT; aspect++) {
        if (builder->coverage.of[aspect] == extent)
            json_array_append_new(names, json_string(aspect_names[aspect]));
    }
    if (json_array_size(names))
        say(&builder->text, "{}{}{}", builder->text.size ? "; " : "", listed(names, ASPECT_COUNT),
            ending);
    json_decref(names);
}
