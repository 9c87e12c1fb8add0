#include "judge/compare/wording.h"

#include "base/escape.h"
#include "judge/compare/abridge.h"
#include "judge/compare/places.h"
#include "step/brief.h"

enum {
    HEADING_STRING_LIMIT = 60,
    HEADING_SIZE_LIMIT = 140,
    NAME_LIMIT = 120,
    DIGEST_DIGITS = 12,
};

static const struct {
    const char *label;
    const char *clause;
} phases[] = {
    [PHASE_INSTALL] = {"Install", "during installation"},
    [PHASE_STARTUP] = {"Start-up", "at start-up"},
    [PHASE_CALL] = {"Calls", "in a call"},
    [PHASE_AMBIGUOUS] = {"Ambiguous", "in one of several calls"},
    [PHASE_IDLE] = {"Idle", "with no call in flight"},
    [PHASE_SHUTDOWN] = {"Shutdown", "after the client had gone"},
    [PHASE_UNKNOWN] = {"Unplaced", "at a point that the recording does not place"},
};

const char *wording_separator(size_t index, size_t count)
{
    if (!index)
        return "";

    return index + 1 < count ? ", " : " and ";
}

void wording_list(struct buffer *out, const json_t *strings, size_t limit)
{
    size_t count = json_array_size(strings);
    size_t shown = count > limit + 1 ? limit : count;

    for (size_t index = 0; index < shown; index++) {
        buffer_add_string(out, wording_separator(index, count > shown ? shown + 1 : shown));
        brief_text(out, tree_text(json_array_get(strings, index)), NAME_LIMIT);
    }
    if (shown < count)
        buffer_printf(out, " and %zu more", count - shown);
}

void wording_choices(struct buffer *out, const json_t *strings)
{
    size_t index;
    const json_t *string;

    json_array_foreach (strings, index, string) {
        buffer_add_string(out, index ? " or " : "");
        brief_text(out, tree_text(string), NAME_LIMIT);
    }
}

/* A place stays outside the quotes, where a shell would expand it. */
static void write_word(struct buffer *out, struct bytes word)
{
    struct bytes rest = word;
    struct bytes first = bytes_cut(&rest, '/');

    if (places_is_variable(first)) {
        buffer_add(out, first);
        word = bytes_from(word, first.size);
        if (!word.size)
            return;
    }
    escape_shell(out, word);
}

void wording_command(struct buffer *out, const json_t *words, bool with_places)
{
    size_t index;
    const json_t *word;

    json_array_foreach (words, index, word) {
        if (index)
            buffer_add_byte(out, ' ');
        if (with_places)
            write_word(out, tree_text(word));
        else
            escape_shell(out, tree_text(word));
    }
}

void wording_server(struct buffer *out, const struct compared *server,
                    const struct sighting *sighting)
{
    json_t *declared = tree_parse(sighting->answer->json);
    struct bytes name = tree_get_text(declared, "name");
    struct bytes version = tree_get_text(declared, "version");

    if (!name.size && server->server.size && !bytes_is(server->server, "server"))
        name = server->server;

    brief_text(out, name.size ? name : BYTES("An unnamed server"), NAME_LIMIT);
    if (version.size) {
        buffer_add_byte(out, ' ');
        brief_text(out, version, NAME_LIMIT);
    }
    json_decref(declared);
}

static void write_call(struct buffer *out, const struct compared *call)
{
    if (call->kind == CALL_WORK)
        buffer_printf(out, "call #%lld (", (long long)call->sightings->call);
    else
        buffer_add_string(out, "a later call (");

    brief_text(out, compared_call_label(call), NAME_LIMIT);
    buffer_add_byte(out, ')');
}

void wording_heading(struct buffer *out, const struct comparison *comparison,
                     const struct compared *call)
{
    const struct sighting *first = call->sightings;
    struct buffer whole = {0};

    if (call->kind == CALL_WORK)
        buffer_printf(out, "#%lld ", (long long)first->call);
    if (comparison->has_several_servers) {
        brief_text(out, call->server, NAME_LIMIT);
        buffer_add_byte(out, '/');
    }
    brief_text(out, compared_call_label(call), NAME_LIMIT);

    if (call->kind == CALL_OVERFLOW)
        buffer_add_string(out, ", further calls");

    if (first->input && first->input->json.size && !bytes_is(first->input->json, "{}")) {
        comparison_normalise(comparison, first->run, &whole, first->input->json);
        buffer_add_byte(out, ' ');
        abridge_json_text(out, buffer_bytes(&whole), HEADING_STRING_LIMIT, HEADING_SIZE_LIMIT);
    }
    buffer_free(&whole);
}

const char *wording_outcome(const struct compared_value *answer)
{
    return answer && outcome_names[answer->outcome] ? outcome_names[answer->outcome] : "unknown";
}

const char *wording_operation(enum operation op)
{
    return operation_names[op] ? operation_names[op] : "unknown";
}

const char *wording_phase_label(enum phase phase)
{
    return phases[phase].label;
}

void wording_where(struct buffer *out, const struct compared *item)
{
    if (!item->call) {
        buffer_add_string(out, phases[item->phase].clause);
        return;
    }
    buffer_add_string(out, "in ");
    write_call(out, item->call);
}

void wording_target(struct buffer *out, const json_t *effect)
{
    struct bytes source = tree_get_text(effect, "source");
    struct bytes change = tree_get_text(effect, "change");
    struct bytes cause = tree_get_text(effect, "errno");
    bool link = bytes_is(tree_get_text(effect, "op"), "link");

    if (tree_get_text(effect, "method").size)
        buffer_printf(out, "%s ", tree_get_text(effect, "method").data);
    buffer_add(out, tree_get_text(effect, "target"));
    if (source.size)
        buffer_printf(out, " (%s %s)", link ? "to" : "was", source.data);
    if (change.size)
        buffer_printf(out, " (%s)", change.data);

    if (json_is_false(json_object_get(effect, "ok")))
        buffer_printf(out, " (failed%s%.*s)", cause.size ? ": " : "", BYTES_PRINTF(cause));

    /* Only a merged run says whose an effect is when no call does. */
    if (tree_get_text(effect, "server").size && !json_object_get(effect, "call")) {
        buffer_add_string(out, " (server ");
        brief_text(out, tree_get_text(effect, "server"), NAME_LIMIT);
        buffer_add_byte(out, ')');
    }
}

void wording_answer(struct buffer *out, const struct compared_value *answer)
{
    if (answer->size >= 0)
        brief_count(out, (size_t)answer->size, "byte");
    if (answer->size >= 0 && answer->digest.size)
        buffer_add_string(out, ", ");

    /* The digest of a payload that held a secret is a placeholder. */
    if (bytes_starts(answer->digest, "[")) {
        buffer_add_string(out, "sha256 redacted as ");
        brief_text(out, answer->digest, NAME_LIMIT);
    } else if (answer->digest.size) {
        buffer_printf(out, "sha256 %.*s", BYTES_PRINTF(bytes_head(answer->digest, DIGEST_DIGITS)));
    }
}

void wording_set(json_t *object, const char *key, struct buffer *text)
{
    tree_set_text(object, key, buffer_bytes(text));
    buffer_clear(text);
}

void wording_append(json_t *array, struct buffer *text)
{
    json_array_append_new(array, tree_string(buffer_bytes(text)));
    buffer_clear(text);
}
