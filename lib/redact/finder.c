#include "redact/finder.h"

#include "base/memory.h"
#include "redact/commands.h"
#include "redact/escapes.h"
#include "redact/looks.h"
#include "redact/prose.h"

/* Under one of these a sibling names the `value`, as in HAR headers and Kubernetes variables. */
static const char *const naming_keys[] = {"name",  "key",      "Name",    "Key",   "header",
                                          "field", "variable", "setting", "label", NULL};

/* Under one of these, a tool that drives a browser names the control that it types into. */
static const char *const control_keys[] = {"selector", "element", "locator", NULL};

/* One layer is undone at a time, the first of these that the text has. */
static const enum escaping escapings[] = {ESCAPING_COLOR, ESCAPING_BACKSLASH, ESCAPING_PERCENT,
                                          ESCAPING_MARKUP};

/* The private parts of a JSON Web Key, from RFC 7518. */
static const char private_key_parts[] = " d p q dp dq qi k ";

struct finder *finder_new(struct secrets *secrets, const struct redact_settings *settings)
{
    struct finder *finder = memory_new(sizeof *finder);

    finder->marks = (struct marks){.secrets = secrets, .settings = settings};
    finder->tokens = tokens_new(&finder->cues);
    prose_add_cues(&finder->cues, settings);
    cues_add(&finder->cues, "kty", CUE_OTHER, 0);
    cues_add(&finder->cues, "\\u00", CUE_OTHER, 0);
    cues_add(&finder->cues, ":\\/", CUE_OTHER, 0);

    return finder;
}

void finder_free(struct finder *finder)
{
    for (size_t depth = 0; depth < FINDER_LAYER_LIMIT; depth++) {
        buffer_free(&finder->layers[depth].text);
        wire_scanner_free(&finder->layers[depth].scanner);
    }

    tokens_free(finder->tokens);
    cues_free(&finder->cues);
    homes_free(&finder->homes);
    free(finder->marks.items);
    free(finder);
}

/* A string as it is written, or nothing for another value. */
static struct bytes inside_quotes(const struct wire *value)
{
    return value && value->type == WIRE_STRING ? (struct bytes){value->data + 1, value->size - 2}
                                               : BYTES("");
}

static struct sense sense_of(const struct finder *finder, const struct wire *name)
{
    struct bytes text = inside_quotes(name);

    if (!(finder->tasks & FIND_NEW) || text.size == 0)
        return (struct sense){0};

    if (!(name->traits & WIRE_ESCAPED))
        return cues_find(&finder->cues, text, NULL, NULL)
                   ? names_sense(text, &finder->marks.settings->keys)
                   : (struct sense){0};

    struct arena arena = {0};
    struct sense sense = names_sense(wire_text(name, &arena), &finder->marks.settings->keys);

    arena_free(&arena);
    return sense;
}

static struct sense stronger(struct sense left, struct sense right)
{
    return right.suspicion > left.suspicion ? right : left;
}

static void search_value(struct finder *finder, const struct wire *value, struct sense sense,
                         struct command_line *line, unsigned depth);

void finder_search_text(struct finder *finder, struct bytes text, unsigned depth)
{
    if (depth == FINDER_LAYER_LIMIT) {
        prose_search(finder, text, depth);
        return;
    }

    struct finder_layer *layer = &finder->layers[depth];
    struct bytes trimmed = bytes_trim(text);
    bool may_be_json = bytes_starts(trimmed, "{") || bytes_starts(trimmed, "[");
    const struct wire *json = may_be_json ? wire_parse(&layer->scanner, text) : NULL;

    if (json) {
        search_value(finder, json, (struct sense){0}, &(struct command_line){0}, depth + 1);
        return;
    }

    prose_search(finder, text, depth);

    size_t first = finder->marks.count;

    for (size_t row = 0; row < COUNT_OF(escapings); row++) {
        if (!escapes_undo(&layer->text, text, escapings[row]))
            continue;

        finder_search_text(finder, buffer_bytes(&layer->text), depth + 1);
        escapes_move_marks(&finder->marks, first, buffer_bytes(&layer->text), text, escapings[row]);
        return;
    }
}

/* `depth` is at most the limit. At the limit a string is searched as it is written. */
static void search_string(struct finder *finder, const struct wire *string, struct sense sense,
                          struct command_line *line, unsigned depth)
{
    struct marks *marks = &finder->marks;
    struct bytes written = inside_quotes(string);
    struct bytes text = written;
    size_t first = marks->count;

    if (depth < FINDER_LAYER_LIMIT && string->traits & WIRE_ESCAPED &&
        escapes_undo(&finder->layers[depth].text, written, ESCAPING_BACKSLASH))
        text = buffer_bytes(&finder->layers[depth++].text);

    finder_search_text(finder, text, depth);

    if (finder->tasks & FIND_NEW) {
        names_mark(marks, text, text, sense);
        if (line)
            commands_take_word(line, marks, text, text);
    }

    if (text.data != written.data)
        escapes_move_marks(marks, first, text, written, ESCAPING_BACKSLASH);

    for (size_t index = first; index < marks->count; index++)
        marks->items[index].quoting += marks->items[index].quoting > 0;
}

/* What a string in a list says about the next, if it is a name. */
static struct sense sense_of_neighbour(const struct finder *finder, const struct wire *name,
                                       enum suspicion most)
{
    struct sense sense = sense_of(finder, name);

    if (sense.suspicion > most)
        sense.suspicion = most;

    return sense.suspicion && looks_plain(inside_quotes(name)) ? sense : (struct sense){0};
}

static void search_array(struct finder *finder, const struct wire *array, struct sense sense,
                         struct command_line *line, unsigned depth)
{
    /* ["Authorization", "Bearer x"] is a header, and ["password", "user"] a list of names. */
    enum suspicion most = array->count == 2 ? SUSPECT_UNLESS_PLAIN : SUSPECT_IF_RANDOM_TEXT;
    struct sense named = {0};

    WIRE_EACH_ELEMENT (element, array) {
        search_value(finder, element, stronger(sense, named),
                     element->type == WIRE_STRING ? line : NULL, depth);
        named = sense_of_neighbour(finder, element, most);
    }
}

static struct sense sense_of_label(const struct finder *finder, const struct wire *object,
                                   const char *const *keys)
{
    const struct wire *label = finder->tasks & FIND_NEW ? wire_get_any(object, keys) : NULL;
    struct sense sense = sense_of(finder, label);

    return label ? stronger(sense, names_sense_of_control(inside_quotes(label))) : sense;
}

static void search_object(struct finder *finder, const struct wire *object, struct sense outer,
                          unsigned depth)
{
    bool detects = finder->tasks & FIND_NEW;
    bool is_web_key = detects && wire_get(object, "kty");
    bool is_cluster_secret = detects && wire_is(wire_get(object, "kind"), "Secret");
    struct sense typed = sense_of_label(finder, object, control_keys);
    struct sense labelled = stronger(typed, sense_of_label(finder, object, naming_keys));

    /* In {"command": "mysql", "args": [...]} the program and its options are siblings. */
    struct command_line line = {0};

    WIRE_EACH_MEMBER (key, object) {
        struct bytes name = inside_quotes(key);
        struct sense sense = stronger(sense_of(finder, key), names_inherit(outer, name));

        if (labelled.suspicion && looks_listed(name, " val value "))
            sense = stronger(sense, labelled);
        else if (typed.suspicion && bytes_is(name, "text"))
            sense = stronger(sense, typed);
        else if (is_web_key && looks_listed(name, private_key_parts))
            sense = (struct sense){SUSPECT_ALWAYS, "private-key"};
        else if (is_cluster_secret && looks_listed(name, " data stringdata "))
            sense = (struct sense){SUSPECT_ALWAYS, "secret"};

        finder->in_key = true;
        search_string(finder, key, (struct sense){0}, NULL, depth);
        finder->in_key = false;

        line.next = (struct sense){0};
        search_value(finder, key + 1, sense,
                     bytes_is(name, "command") || bytes_is(name, "args") ? &line : NULL, depth);
    }
}

static void search_value(struct finder *finder, const struct wire *value, struct sense sense,
                         struct command_line *line, unsigned depth)
{
    if (value->type == WIRE_STRING) {
        search_string(finder, value, sense, line, depth);
    } else if (value->type == WIRE_ARRAY) {
        search_array(finder, value, sense, line ? line : &(struct command_line){0}, depth);
    } else if (value->type == WIRE_OBJECT) {
        search_object(finder, value, sense, depth);
    } else if (value->type == WIRE_NUMBER && looks_numeric(wire_source(value)) &&
               (sense.suspicion == SUSPECT_ALWAYS || sense.suspicion == SUSPECT_IF_CODE)) {
        struct mark *mark =
            names_mark(&finder->marks, wire_source(value), wire_source(value), sense);

        if (mark)
            mark->quoting = 1;
    }
}

/* The tasks that could find something, judged from the JSON as it is written. */
static unsigned worthwhile_tasks(const struct finder *finder, struct bytes json, unsigned tasks)
{
    const struct echoes *echoes = &finder->marks.secrets->echoes;

    if (tasks & FIND_NEW && !finder->marks.settings->patterns.count &&
        !cues_find(&finder->cues, json, NULL, NULL))
        tasks &= ~(unsigned)FIND_NEW;

    if (tasks != FIND_KNOWN || homes_are_named_in(&finder->homes, json))
        return tasks;

    bool may_hide = echoes->pieces.count &&
                    (memchr(json.data, '\\', json.size) || memchr(json.data, '%', json.size));

    return may_hide || echoes_find(echoes, json, NULL, NULL) ? tasks : 0;
}

void finder_search(struct finder *finder, struct bytes json, unsigned tasks)
{
    finder->marks.count = 0;
    finder->tasks = worthwhile_tasks(finder, json, tasks);

    const struct wire *value = finder->tasks ? wire_parse(&finder->layers[0].scanner, json) : NULL;

    if (value)
        search_value(finder, value, (struct sense){0}, NULL, 1);
}
