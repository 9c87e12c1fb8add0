#include "redact/carried.h"

#include "base/randomness.h"
#include "base/url.h"
#include "redact/finder.h"
#include "redact/looks.h"
#include "step/placeholder.h"
#include "step/step.h"

enum {
    SUSPECT_LIMIT = 10000,
    SHORT_WORD_LIMIT = 15,
    LONG_NUMBER = 7,
    KEPT_LABELS = 2,
    NAME_LIMIT = 40,
    JUMBLE_MINIMUM = 4,
};

enum carried_as {
    CARRIED_NOWHERE,
    CARRIED_AS_URL,
    CARRIED_AS_NAMES,
    CARRIED_AS_PAYLOAD,
    CARRIED_AS_ARGUMENTS, /* a process's argv */
    CARRIED_AS_HOST,
};

static const char kind[] = KIND_CONTENTS;

/* Whether it carries only variables, as they are, and its `secrets` give a value in `argv` for
 * each. */
static bool spells_known_values(struct step *step, struct bytes argv)
{
    const struct wire *sources = step_scan(step, step_head(step)->carries);
    const struct wire *flows = step_scan(step, step_head(step)->flows);
    const struct wire *notes = step_wire(step, "secrets");
    size_t plain = 0;
    size_t spelt = 0;

    WIRE_EACH_ELEMENT (flow, flows)
        plain += wire_is(wire_get(flow, "encoding"), "plain");

    WIRE_EACH_ELEMENT (note, notes) {
        struct bytes value = inside_quotes(wire_get(note, "value"));

        spelt +=
            value.size >= SEARCHER_SHORTEST && !wire_get(note, "source") && bytes_find(argv, value);
    }

    return sources && plain >= sources->count && spelt >= sources->count &&
           !bytes_contains(wire_source(sources), "/") && !bytes_contains(argv, "\\");
}

static enum carrying carrying_of(const struct carried *carried, struct step *step)
{
    struct bytes argv =
        step->type == STEP_PROCESS ? step_process(step)->argv : step_effect(step)->argv;

    if (!argv.data || step_effect(step)->op == OP_REQUEST || step_effect(step)->op == OP_LOOKUP)
        return CARRYING_SOMEWHERE;

    if (carried->was_redacted && placeholder_in(argv))
        return CARRYING_NOTHING;

    return spells_known_values(step, argv) ? CARRYING_KNOWN : CARRYING_SOMEWHERE;
}

enum carrying carried_take(struct carried *carried, struct step *step)
{
    if (step->type == STEP_RUN) {
        carried->lacks_buffers = step_has(step, "formats");
        carried->was_redacted = step_has(step, "redaction");
        table_free(&carried->suspect_calls, NULL);
    }

    const struct effect *effect = step_effect(step);
    int64_t call = step_head(step)->call;

    if (bytes_starts(step_head(step)->carries, "[\""))
        return carrying_of(carried, step);
    if (!carried->lacks_buffers || !call)
        return CARRYING_NOTHING;

    if (effect->sensitive && !effect_failed(effect) && effect->op == OP_READ &&
        effect->verdict == VERDICT_REVIEW) {
        table_put(&carried->suspect_calls, TABLE_KEY(call));
        if (carried->suspect_calls.count > SUSPECT_LIMIT)
            table_remove(&carried->suspect_calls, carried->suspect_calls.oldest);
    }

    return step->type == STEP_CALL && table_find(&carried->suspect_calls, TABLE_KEY(call))
               ? CARRYING_SOMEWHERE
               : CARRYING_NOTHING;
}

/* How the field `name` of a step that carries something may hold it. */
static enum carried_as carried_in_field(struct step *step, struct bytes name)
{
    static const char *const addresses[] = {"target", "route", NULL};
    static const char *const answers[] = {"result", "error", "failure", NULL};
    static const char *const messages[] = {"params", "arguments", "meta", "payload", NULL};

    if (step->type == STEP_PROCESS || step->type == STEP_EFFECT) {
        if (bytes_is(name, "argv"))
            return CARRIED_AS_ARGUMENTS;

        /* A request's own key is hidden wherever it is, and is no reason to hide its path. */
        if (step_effect(step)->op == OP_REQUEST && bytes_contains(step_head(step)->carries, "/"))
            return bytes_among(name, addresses) ? CARRIED_AS_URL
                   : bytes_is(name, "fields")   ? CARRIED_AS_NAMES
                   : bytes_is(name, "unasked")  ? CARRIED_AS_PAYLOAD
                                                : CARRIED_NOWHERE;

        /* Any other effect has the bytes in what it wrote, which no step holds. */
        return bytes_is(name, "target") && step_effect(step)->op == OP_LOOKUP ? CARRIED_AS_HOST
                                                                              : CARRIED_NOWHERE;
    }

    /* It is the server that sends the bytes, so what the client asked for stays readable. */
    bool in_answer = step->type == STEP_CALL && step_call(step)->from != SIDE_SERVER;

    return bytes_among(name, in_answer ? answers : messages) ? CARRIED_AS_PAYLOAD : CARRIED_NOWHERE;
}

static bool is_short_word(struct bytes text)
{
    return text.size <= SHORT_WORD_LIMIT && (text.size <= 2 || looks_plain(text));
}

static void mark_text(struct marks *marks, struct bytes place, struct bytes text, uint32_t quoting)
{
    if (text.size == 0 || placeholder_at(text).size == text.size)
        return;

    /* A result often repeats the path or the host that the report has to name. */
    bool spreads = !is_short_word(text) && !looks_like_path(text) &&
                   (bytes_contains(text, " ") || looks_random(text)) && !looks_numeric(text);
    struct secret *secret = secrets_add(marks->secrets, text, kind, spreads ? SECRET_SPREADS : 0);
    struct mark *mark = marks_add(marks, place, place, secret);

    if (mark)
        mark->quoting = quoting;
    marks_learn_words(marks, text, kind);
}

static void mark_scalar(struct step *step, struct marks *marks, const struct wire *value)
{
    if (value->type == WIRE_STRING)
        mark_text(marks, wire_inside(value), wire_text(value, &step->arena), 0);
    else if (value->type == WIRE_NUMBER && value->size >= LONG_NUMBER)
        mark_text(marks, wire_source(value), wire_source(value), 1);
}

/* The shape of the payload stays: its ordinary keys, and the types of its blocks. */
static void mark_payload(struct step *step, struct marks *marks, const struct wire *value)
{
    mark_scalar(step, marks, value);

    WIRE_EACH_ELEMENT (element, value)
        mark_payload(step, marks, element);

    WIRE_EACH_MEMBER (key, value) {
        struct bytes name = wire_text(key, &step->arena);

        if (looks_random(name) || bytes_contains(name, " "))
            mark_scalar(step, marks, key);

        if (!(bytes_is(name, "type") || bytes_is(name, "role")) || (key + 1)->type != WIRE_STRING ||
            !looks_listed(wire_text(key + 1, &step->arena),
                          " assistant audio base64 image resource resource_link text user "))
            mark_payload(step, marks, key + 1);
    }
}

/* Beside a known value, these may be pieces of it that are too short to recognise. */
static void mark_jumbles(struct marks *marks, struct bytes text)
{
    for (struct bytes rest = text; rest.size;) {
        struct bytes word = looks_take_word(rest, "");

        if (word.size >= JUMBLE_MINIMUM && randomness_of(word) == RANDOMNESS_JUMBLE)
            marks_add_new(marks, text, word, kind, 0);
        rest = bytes_from(rest, word.size + 1);
    }
}

/* The program, its options and short words such as subcommands stay. */
static void mark_arguments(struct step *step, struct marks *marks, const struct wire *argv,
                           enum carrying carrying)
{
    WIRE_EACH_ELEMENT (argument, argv) {
        struct bytes text = wire_text(argument, &step->arena);
        bool is_word = text.data && is_short_word(text) && !bytes_contains(text, " ");

        if (argument == argv + 1 || is_word || looks_like_path(text))
            continue;

        if (carrying == CARRYING_KNOWN)
            mark_jumbles(marks, inside_quotes(argument));
        else
            mark_payload(step, marks, argument);
    }
}

/* The registered domain stays, and so do short words such as "ns". */
static void mark_host(struct marks *marks, struct bytes host)
{
    struct bytes rest = host;
    struct bytes data = {0};
    size_t labels = 1;

    for (size_t index = 0; index < host.size; index++)
        labels += host.data[index] == '.';

    for (size_t left = labels; left > KEPT_LABELS || (left == labels && left > 0); left--) {
        struct bytes label = bytes_cut(&rest, '.');

        if (left > KEPT_LABELS ? is_short_word(label) : !looks_random(label))
            continue;

        data = bytes_between(data.data ? data.data : label.data, bytes_end(label));
    }

    if (data.size && placeholder_at(data).size != data.size) {
        marks_add(marks, host, data, secrets_add(marks->secrets, data, kind, SECRET_SPREADS));
        marks_learn_words(marks, data, kind);
    }
}

/* Short words and names such as "chat.postMessage" stay. */
static void mark_names(struct marks *marks, struct bytes text, char separator)
{
    while (text.size) {
        struct bytes name = bytes_cut(&text, separator);

        if (!is_short_word(name) && (looks_random(name) || name.size > NAME_LIMIT ||
                                     bytes_contains(name, "%") || bytes_contains(name, " ")))
            mark_text(marks, name, name, 0);
    }
}

void carried_mark(struct marks *marks, struct step *step, const struct step_field *field,
                  enum carrying carrying)
{
    enum carried_as how = carried_in_field(step, field->name);
    const struct wire *value = how ? step_scan(step, field->json) : NULL;

    if (!value)
        return;

    if (how == CARRIED_AS_PAYLOAD) {
        mark_payload(step, marks, value);
    } else if (how == CARRIED_AS_ARGUMENTS) {
        mark_arguments(step, marks, value, carrying);
    } else if (how == CARRIED_AS_HOST) {
        mark_host(marks, inside_quotes(value));
    } else if (how == CARRIED_AS_URL) {
        struct url url = url_split(inside_quotes(value));

        mark_host(marks, url.host);
        mark_names(marks, url.path, '/');
    } else {
        WIRE_EACH_ELEMENT (name, value)
            mark_names(marks, inside_quotes(name), '\0');
    }
}
