#include "judge/policy/learner.h"

#include "base/escape.h"
#include "base/memory.h"
#include "judge/effects/promises.h"
#include "judge/policy/draft.h"

enum {
    CALL_LIMIT = 10000,
    EFFECT_LIMIT = 20000,
    DECLARATION_LIMIT = 10000,
};

struct learner {
    struct sink sink;
    const struct policy *old;
    const struct learn_options *options;
    redactor_maker *make_redactor;
    struct error *error;

    struct comparison *comparison;
    struct places *places;
    json_t *contract;
    size_t declaration_count;
    bool saw_effects; /* some run could have shown them */
};

static json_t *section_named(struct learner *learner, const char *name)
{
    if (!json_object_get(learner->contract, name))
        json_object_set_new(learner->contract, name, json_object());

    return json_object_get(learner->contract, name);
}

static void take_promise(struct learner *learner, struct step *step)
{
    struct promise promise;

    if (learner->declaration_count >= DECLARATION_LIMIT ||
        !promise_of_step(&promise, learner->places, step))
        return;

    json_t *holder =
        promise.name.data ? section_named(learner, promise.section) : learner->contract;
    json_t *name = tree_string(promise.name.data ? promise.name : bytes_of(promise.section));
    struct bytes key = tree_text(name);
    json_t *known = json_object_getn(holder, key.data, key.size);

    /* A server that changes a declaration as it runs has several digests for it. */
    if (!strings_match(known, bytes_of(promise.digest.hex))) {
        json_t *digests = json_string(promise.digest.hex);

        if (json_is_array(known))
            json_array_append_new(known, digests);
        else
            json_object_setn_new(holder, key.data, key.size,
                                 known ? json_pack("[Oo]", known, digests) : digests);
        learner->declaration_count++;
    }
    json_decref(name);
}

/* An empty section says that the list was seen to be empty. An absent one is not checked. */
static void open_section(struct learner *learner, struct step *step)
{
    const char *section = promise_section_of_list(step_text(step, "method"));

    if (section && step_has(step, "listing"))
        section_named(learner, section);
}

static void take_run(struct learner *learner, struct step *run)
{
    const char *fault = NULL;

    if (step_has(run, "picked"))
        fault = "`pick` has left some out";
    else if (step_has(run, "redaction"))
        fault = "`redact` has changed their names";

    if (fault)
        error_set(learner->error,
                  "%.*s: cannot learn from these steps, since %s; give the recording",
                  BYTES_PRINTF(step_text(run, "run")), fault);
}

static void take_end(struct learner *learner, struct step *end)
{
    json_t *coverage = step_tree(end, "coverage");

    for (enum aspect aspect = ASPECT_PROCESS; aspect < ASPECT_COUNT; aspect++) {
        struct bytes extent = tree_get_text(coverage, aspect_names[aspect]);

        learner->saw_effects |= extent.data && !bytes_is(extent, extent_names[EXTENT_NONE]);
    }
    json_decref(coverage);
}

static void put(struct sink *sink, struct step *step)
{
    struct learner *learner = (struct learner *)sink;

    places_take(learner->places, step);

    if (step->type == STEP_RUN)
        take_run(learner, step);
    else if (step->type == STEP_END)
        take_end(learner, step);
    else if (step->type == STEP_CALL)
        open_section(learner, step);
    else
        take_promise(learner, step);

    comparison_take(learner->comparison, step);
}

struct learner *learner_new(const struct policy *old, const struct learn_options *options,
                            redactor_maker *make_redactor, struct error *error)
{
    struct learner *learner = memory_new(sizeof *learner);

    *learner = (struct learner){
        .sink.put = put,
        .old = old,
        .options = options,
        .make_redactor = make_redactor,
        .error = error,
        .comparison = comparison_new(&(struct comparison_options){
            .call_limit = CALL_LIMIT, .effect_limit = EFFECT_LIMIT, .generalise = true}),
        .places = places_new(),
        .contract = json_object(),
    };
    return learner;
}

void learner_free(struct learner *learner)
{
    comparison_free(learner->comparison);
    places_free(learner->places);
    json_decref(learner->contract);
    free(learner);
}

struct sink *learner_sink(struct learner *learner)
{
    return &learner->sink;
}

/* What the runs were judged with has to hold for the runs to come. */
static void add_expected_hosts(const struct learner *learner, json_t *root)
{
    json_t *hosts = json_object();
    json_t *list = json_array();
    const char *host;
    const json_t *unused;

    for (size_t run = 0; run < learner->comparison->runs.count; run++) {
        const json_t *given =
            json_object_get(learner->comparison->runs.items[run].context, "expect_hosts");

        for (size_t index = 0; index < strings_count(given); index++)
            json_object_set_new(hosts, strings_get(given, index).data, json_null());
    }

    json_object_foreach (hosts, host, unused)
        json_array_append_new(list, json_string(host));

    if (json_array_size(list))
        json_object_set(root, "expect_hosts", list);
    json_decref(list);
    json_decref(hosts);
}

static void add_description(const struct learner *learner, json_t *root)
{
    const struct compared_list *contract = &learner->comparison->contract;

    for (size_t index = 0; index < contract->count && !json_object_get(root, "description");
         index++) {
        json_t *step = compared_to_tree(learner->comparison, contract->items[index]);

        if (contract->items[index]->type == STEP_SERVER &&
            json_is_string(json_object_get(step, "name")))
            json_object_set_new(
                root, "description",
                json_sprintf("What %s declares and does.", tree_get_text(step, "name").data));
        json_decref(step);
    }
}

static void add_entries(const struct learner *learner, json_t *root)
{
    json_t *names = conceal_names(&learner->comparison->effects, learner->make_redactor,
                                  learner->old, learner->error);

    if (!error_is_set(learner->error))
        draft_entries(root, learner->comparison, names, learner->old, learner->options);
    json_decref(names);
}

static void write_line(struct buffer *out, json_t *entry)
{
    const char *separator = "";
    const char *key;
    const json_t *value;

    buffer_add_byte(out, '{');
    json_object_foreach (entry, key, value) {
        buffer_add_string(out, separator);
        escape_json(out, bytes_of(key));
        buffer_add_string(out, ": ");
        tree_write(out, value, 0);
        separator = ", ";
    }
    buffer_add_byte(out, '}');
}

/* One entry a line, so that a change to the policy is a readable difference. */
static void write_section(struct buffer *out, const json_t *value)
{
    size_t index;
    json_t *element;

    if (json_is_object(json_array_get(value, 0))) {
        json_array_foreach (value, index, element) {
            buffer_add_string(out, index ? ",\n    " : "[\n    ");
            write_line(out, element);
        }
        buffer_add_string(out, "\n  ]");
        return;
    }

    struct buffer text = {0};

    tree_write(&text, value, 2);
    for (struct bytes rest = bytes_trim(buffer_bytes(&text)); rest.size;) {
        buffer_add(out, bytes_cut(&rest, '\n'));
        buffer_add_string(out, rest.size ? "\n  " : "");
    }
    buffer_free(&text);
}

static void write_policy(struct buffer *out, json_t *root)
{
    const char *separator = "{";
    const char *key;
    const json_t *value;

    json_object_foreach (root, key, value) {
        buffer_printf(out, "%s\n  \"%s\": ", separator, key);
        write_section(out, value);
        separator = ",";
    }
    buffer_add_string(out, "\n}\n");
}

bool learner_write(struct learner *learner, struct buffer *out)
{
    const struct learn_options *options = learner->options;
    const struct document *old = policy_user_document(learner->old);
    bool saw_contract = json_object_size(learner->contract) > 0;

    if (!learner->saw_effects)
        options->warn(options->listener,
                      saw_contract
                          ? "these recordings cannot show effects, so only the contract was learned"
                          : "these recordings show no contract and cannot show effects");
    if (learner->declaration_count >= DECLARATION_LIMIT)
        options->warn(options->listener, "the runs have too many declarations to learn them all");
    if (!learner->saw_effects && !saw_contract)
        return false;

    json_t *root = json_pack("{si}", "mcpsift_policy", POLICY_VERSION);

    comparison_finish(learner->comparison);
    if (old)
        json_object_update(root, document_root(old));

    add_description(learner, root);
    add_expected_hosts(learner, root);
    if (saw_contract)
        json_object_set(root, "contract", learner->contract);
    if (learner->saw_effects)
        add_entries(learner, root);

    write_policy(out, root);
    json_decref(root);
    return true;
}
