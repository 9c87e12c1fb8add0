#include "judge/policy/learner.h"

#include "base/escape.h"
#include "base/memory.h"
#include "judge/contract.h"
#include "judge/doubts.h"
#include "judge/effects/declarations.h"
#include "judge/policy/baseline.h"
#include "judge/policy/source.h"
#include "step/placeholder.h"

enum {
    TEXT_LIMIT = 4 << 20,
    CALL_LIMIT = 10000,
    EFFECT_LIMIT = 20000,
    DECLARATION_LIMIT = 10000,
};

/* Notes on each step what its redacted form no longer tells. */
struct marker {
    struct sink sink;
    struct places *places;
    struct error *error;
};

struct learner {
    struct sink sink;
    struct marker marker;
    const struct policy *old;
    const struct learn_options *options;

    struct comparison *comparison;
    struct doubts *doubts;
    struct places *places;
    json_t *contract;
    json_t *texts; /* the words behind those digests, laid out alike */
    size_t text_size;
    size_t declaration_count;
    bool saw_effects; /* some run could have shown them */
};

static void mark(struct sink *sink, struct step *step)
{
    struct marker *marker = (struct marker *)sink;
    struct declaration declaration;

    places_take(marker->places, step);
    if (step->type == STEP_RUN)
        refuse_changed_steps(step, "learn", marker->error);
    else if (placeholder_in(step_effect(step)->target))
        step_set_boolean(step, LEARN_BRACKETS, true);
    else if (declaration_of_step(&declaration, marker->places, step))
        step_set_text(step, "declared_digest", bytes_of(declaration.digest.hex));
    sink_put(sink->next, step);
}

static json_t *section_named(json_t *sections, const char *name)
{
    if (!json_object_get(sections, name))
        json_object_set_new(sections, name, json_object());

    return json_object_get(sections, name);
}

/* A text of several lines becomes a list of them, so that a change shows by the line. */
static json_t *readable_text(const struct learner *learner, struct bytes text)
{
    struct buffer portable = {0};
    json_t *lines = json_array();

    places_write(learner->places, &portable, text);
    for (struct bytes rest = buffer_bytes(&portable); rest.size;)
        json_array_append_new(lines, tree_string(bytes_cut(&rest, '\n')));

    json_t *readable = json_incref(json_array_size(lines) == 1 ? json_array_get(lines, 0) : lines);

    json_decref(lines);
    buffer_free(&portable);
    return readable;
}

/* An item that changes as the server runs has the words of each of its forms. */
static void keep_texts(struct learner *learner, const char *section, struct bytes name,
                       const struct step *step)
{
    json_t *declared = contract_declared(step);
    json_t *texts = contract_texts(declared);
    json_t *holder = name.data ? section_named(learner->texts, section) : learner->texts;
    struct buffer key = {0};
    const char *label;
    json_t *text;

    json_object_foreach (texts, label, text) {
        learner->text_size += tree_text(text).size;
        json_object_set_new(texts, label, readable_text(learner, tree_text(text)));
    }

    buffer_add(&key, name.data ? name : bytes_of(section));
    for (size_t size = key.size, form = 2; json_object_get(holder, buffer_string(&key)); form++) {
        key.size = size;
        buffer_printf(&key, " (%zu)", form);
    }

    if (json_object_size(texts) && learner->text_size < TEXT_LIMIT)
        json_object_set(holder, buffer_string(&key),
                        name.data ? texts : json_object_get(texts, section));

    buffer_free(&key);
    json_decref(texts);
    json_decref(declared);
}

static void take_declaration(struct learner *learner, struct step *step)
{
    struct declaration declaration;

    if (learner->declaration_count >= DECLARATION_LIMIT ||
        !declaration_of_step(&declaration, learner->places, step))
        return;

    json_t *holder = declaration.name.data ? section_named(learner->contract, declaration.section)
                                           : learner->contract;
    struct bytes recorded =
        declaration.name.data ? declaration.name : bytes_of(declaration.section);
    json_t *name = placeholder_in(recorded) ? learn_pattern(recorded) : tree_string(recorded);
    struct bytes digest = step_text(step, "declared_digest");
    struct bytes key = tree_text(name);
    json_t *known = json_object_getn(holder, key.data, key.size);

    /* A server that changes a declaration as it runs has several digests for it. */
    if (!strings_match(known, digest)) {
        json_t *digests = tree_string(digest);

        if (json_is_array(known))
            json_array_append_new(known, digests);
        else
            json_object_setn_new(holder, key.data, key.size,
                                 known ? json_pack("[Oo]", known, digests) : digests);
        learner->declaration_count++;
        keep_texts(learner, declaration.section, declaration.name.data ? key : BYTES_ABSENT, step);
    }
    json_decref(name);
}

/* An empty section says that the list was seen to be empty. An absent one is not checked. */
static void open_section(struct learner *learner, struct step *step)
{
    const char *section = declaration_section_of_list(step_call(step)->method);

    if (section && step_call(step)->listing) {
        section_named(learner->contract, section);
        section_named(learner->texts, section);
    }
}

static void take_end(struct learner *learner, struct step *end)
{
    learner->saw_effects |= (aspects_shown(end) & ~(1U << ASPECT_PROTOCOL)) != 0;
}

static void put(struct sink *sink, struct step *step)
{
    struct learner *learner = (struct learner *)sink;

    places_take(learner->places, step);
    doubts_take(learner->doubts, step);

    if (step->type == STEP_END)
        take_end(learner, step);
    else if (step->type == STEP_CALL)
        open_section(learner, step);
    else
        take_declaration(learner, step);

    comparison_take(learner->comparison, step);
}

struct learner *learner_new(const struct policy *old, const struct learn_options *options,
                            struct error *error)
{
    struct learner *learner = memory_new(sizeof *learner);

    *learner = (struct learner){
        .sink.put = put,
        .old = old,
        .options = options,
        .marker = {.sink.put = mark, .places = places_new(), .error = error},
        .doubts = doubts_new(PURPOSE_LEARN),
        .comparison = comparison_new(&(struct comparison_options){
            .call_limit = CALL_LIMIT, .effect_limit = EFFECT_LIMIT, .generalise = true}),
        .places = places_new(),
        .contract = json_object(),
        .texts = json_object(),
    };
    return learner;
}

void learner_free(struct learner *learner)
{
    comparison_free(learner->comparison);
    doubts_free(learner->doubts);
    places_free(learner->marker.places);
    places_free(learner->places);
    json_decref(learner->contract);
    json_decref(learner->texts);
    free(learner);
}

struct sink *learner_before_redaction(struct learner *learner, struct sink *redactor)
{
    learner->marker.sink.next = redactor;
    return &learner->marker.sink;
}

struct sink *learner_after_redaction(struct learner *learner)
{
    return &learner->sink;
}

/* What the runs were judged with has to hold for the runs to come. */
static void add_expected_hosts(const struct learner *learner, json_t *root)
{
    const json_t *own = json_object_get(root, "expect_hosts");
    json_t *hosts = json_array();

    for (size_t index = 0; index < strings_count(own); index++)
        json_array_append_new(hosts, tree_string(strings_get(own, index)));

    for (size_t run = 0; run < learner->comparison->runs.count; run++) {
        const json_t *given =
            json_object_get(learner->comparison->runs.items[run].context, "expect_hosts");

        for (size_t index = 0; index < strings_count(given); index++) {
            struct bytes host = strings_get(given, index);
            json_t *pattern = placeholder_in(host) ? learn_pattern(host) : tree_string(host);

            if (!tree_has_element(hosts, pattern))
                json_array_append(hosts, pattern);
            json_decref(pattern);
        }
    }

    if (json_array_size(hosts))
        json_object_set(root, "expect_hosts", hosts);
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

/* A section that the runs did not list stays as it was. */
static void add_sections(json_t *root, const char *key, json_t *sections)
{
    if (json_object_get(root, key))
        json_object_update(json_object_get(root, key), sections);
    else if (json_object_size(sections))
        json_object_set(root, key, sections);
}

/* A run that broke down would pass for a server that does less, and empty the baseline. */
static bool can_learn(struct learner *learner)
{
    const json_t *doubts = doubts_finish(learner->doubts);
    struct buffer reason = {0};

    if (json_array_size(doubts))
        doubt_write_among(&reason, json_array_get(doubts, 0), learner->comparison->runs.count);
    else if (!learner->saw_effects && !json_object_size(learner->contract))
        buffer_add_string(&reason, "these recordings show no contract and cannot show effects");

    bool can = !reason.size;

    if (!can)
        warnings_tell(&learner->options->warnings, "nothing was learned: %s",
                      buffer_string(&reason));
    buffer_free(&reason);
    return can;
}

static void warn_of_what_is_missing(const struct learner *learner)
{
    if (!learner->saw_effects)
        warnings_tell(&learner->options->warnings,
                      "these recordings cannot show effects, so only the contract was learned");
    if (learner->declaration_count >= DECLARATION_LIMIT)
        warnings_tell(&learner->options->warnings,
                      "the runs have too many declarations to learn them all");
    if (learner->text_size >= TEXT_LIMIT)
        warnings_tell(&learner->options->warnings,
                      "only the first 4 MiB of the contract's text are kept");
    if (comparison_passed_other_limit(learner->comparison))
        warnings_tell(&learner->options->warnings,
                      "a run has too many distinct effects to learn them all");
}

json_t *learner_finish(struct learner *learner)
{
    const struct document *old = policy_user_document(learner->old);

    comparison_finish(learner->comparison);
    if (!can_learn(learner))
        return NULL;

    json_t *root = json_pack("{si}", "mcpsift_policy", POLICY_VERSION);

    if (old)
        json_object_update_new(root, json_deep_copy(document_root(old)));
    add_description(learner, root);
    add_expected_hosts(learner, root);
    add_sections(root, "contract", learner->contract);
    if (learner->saw_effects)
        baseline_learn(root, learner->comparison, learner->old, learner->options);
    add_sections(root, "contract_text", learner->texts);

    warn_of_what_is_missing(learner);
    return root;
}

/* In a baseline, only the entries with a note are known to be a person's. */
static bool is_kept(const char *section, const json_t *old, const json_t *new)
{
    TREE_EACH (element, old) {
        bool is_own = strcmp(section, "baseline") != 0 || json_object_get(element, "note");

        if (is_own && !tree_has_element(new, element))
            return false;
    }
    return json_is_array(old) || json_equal(old, new);
}

const char *learned_policy_lacks(const json_t *learned, const struct policy *other)
{
    static const char *const learned_sections[] = {"description", "contract", "contract_text",
                                                   NULL};
    const char *section;
    const json_t *old;

    json_object_foreach (document_root(policy_user_document(other)), section, old) {
        if (!bytes_among(bytes_of(section), learned_sections) &&
            !is_kept(section, old, json_object_get(learned, section)))
            return section;
    }
    return NULL;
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

void learned_policy_write(struct buffer *out, json_t *root)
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
