#include "capture/made_up/ids.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "capture/made_up/phrases.h"
#include "capture/task/placeholders.h"
#include "redact/looks.h"
#include "json/tree.h"

enum {
    ID_LIMIT = 20000,
    IDS_OF_A_STEP = 150,
    ELEMENTS_READ = 3,
    DEPTH_LIMIT = 6,
    VALUE_SIZE_LIMIT = 300,
    TEXT_READ = 4000,
    LEAD_SIZE = 24,
};

/* How well an earlier value fits a parameter. */
enum {
    FIT_ANY = 10,
    FIT_SAME_WORD = 30,
    FIT_LIKELY = 40,
    FIT_SOME_ID = 50,
    FIT_OF_THAT_THING = 70,
    FIT_SAME_KEY = 90,
};

#define TOKEN_PATTERN "([\\w./:@-]*\\w)"
#define TOKEN_MARKS "_./:@-"

struct id_search {
    struct ids *ids;
    struct earlier_id found; /* what all of them share */
    size_t end;              /* the count at which to stop */
    struct buffer pointer;
    bool is_list;
    bool in_arguments;
};

static void add_id(struct ids *ids, struct earlier_id id)
{
    json_incref(id.value);
    json_incref(id.step);
    json_incref(id.reply);
    LIST_ADD(ids, id);
}

/* In JSON */

static bool may_be_id(const json_t *value)
{
    struct bytes text = tree_text(value);

    return json_is_integer(value) || (text.size && text.size <= VALUE_SIZE_LIMIT &&
                                      !bytes_contains(text, "\n") && !bytes_contains(text, "${"));
}

static void search_value(struct id_search *search, json_t *value, struct earlier_id id, int depth);

static void search_member(struct id_search *search, const char *key, json_t *value,
                          struct earlier_id id, int depth)
{
    struct arena *arena = &search->ids->arena;
    size_t size = search->pointer.size;

    if (strlen(key) > VALUE_SIZE_LIMIT || strpbrk(key, "~/}|"))
        return;

    id.context = arena_printf(arena, "%s %s", id.context.data, id.key.data);
    id.key = phrase_of(arena, bytes_of(key));
    buffer_printf(&search->pointer, "/%s", key);
    search_value(search, value, id, depth + 1);
    search->pointer.size = size;
}

static void search_value(struct id_search *search, json_t *value, struct earlier_id id, int depth)
{
    size_t size = search->pointer.size;
    size_t members = 0;

    if (depth > DEPTH_LIMIT || search->ids->count >= search->end)
        return;

    if (may_be_id(value)) {
        id.value = value;
        if (!search->in_arguments)
            id.pointer = arena_copy(&search->ids->arena, buffer_bytes(&search->pointer)).data;
        add_id(search->ids, id);
    }

    for (size_t index = 0; index < json_array_size(value) && index < ELEMENTS_READ; index++) {
        buffer_printf(&search->pointer, "/%zu", index);
        search_value(search, json_array_get(value, index), id, depth + 1);
        search->pointer.size = size;
    }

    TREE_EACH_MEMBER (key, member, value) {
        if (members++ < IDS_OF_A_STEP && search->ids->count < search->end)
            search_member(search, key, member, id, depth);
    }
}

/* In prose */

/* The end of `before`, back to a word with a digit, which may be another in the next run. */
static struct bytes lead_of(struct bytes before)
{
    size_t start = before.size;

    for (size_t index = before.size; index-- && before.size - index <= LEAD_SIZE;) {
        if (is_digit(before.data[index]) || (unsigned char)before.data[index] > '~')
            break;
        if (!index || !is_alphanumeric(before.data[index - 1]))
            start = index;
    }
    return bytes_from(before, start);
}

static const char *pattern_after(struct arena *arena, struct bytes lead, bool starts_line)
{
    struct buffer pattern = {0};

    buffer_add_string(&pattern, starts_line ? "(?m)^" : "");
    for (size_t index = 0; index < lead.size; index++) {
        if (is_one_of(lead.data[index], "\\^$.|?*+()[]{}"))
            buffer_add_byte(&pattern, '\\');
        buffer_add_byte(&pattern, lead.data[index]);
    }

    const char *copy = arena_printf(arena, "%s" TOKEN_PATTERN, buffer_string(&pattern)).data;

    buffer_free(&pattern);
    return copy;
}

/* A token counts if it is labelled as an id, has a digit, or is an item of a list. */
static void consider_token(struct id_search *search, struct bytes text, struct bytes before,
                           struct bytes token)
{
    struct arena *arena = &search->ids->arena;
    struct bytes lead = lead_of(before);
    struct bytes label = phrase_of(arena, lead);
    bool starts_line = lead.size == before.size;
    bool is_item = search->is_list && starts_line && !label.size;
    struct bytes gap = bytes_trim(lead);
    bool has_digit = bytes_has_any(token, DIGITS);
    bool is_set_off = gap.size && is_one_of(gap.data[gap.size - 1], ":=#*`'\"");
    bool is_labelled =
        (word_is_id(phrase_last_word(label)) || word_is_name(phrase_last_word(label))) &&
        (is_set_off || has_digit);
    struct earlier_id id = search->found;

    if (!is_labelled && !is_item && !(has_digit && (token.size > 2 || bytes_ends(lead, "#"))))
        return;

    id.key = is_labelled ? label : has_digit ? BYTES("id") : BYTES("name");
    id.context = arena_printf(arena, "%s %s", id.context.data, label.data);
    id.pattern = pattern_after(arena, lead, starts_line);
    id.value = placeholders_take(bytes_of(id.pattern), text);

    if (bytes_equal(tree_text(id.value), token) && may_be_id(id.value))
        add_id(search->ids, id);
    json_decref(id.value);
}

static void search_line(struct id_search *search, struct bytes text, struct bytes line)
{
    for (size_t start = 0; start < line.size && search->ids->count < search->end; start++) {
        struct bytes word = looks_take_word(bytes_from(line, start), TOKEN_MARKS);
        struct bytes token = word;

        while (token.size && !is_alphanumeric(token.data[token.size - 1]))
            token.size--;
        if (token.size)
            consider_token(search, text, bytes_head(line, start), token);
        start += word.size;
    }
}

void ids_learn(struct ids *ids, json_t *step, json_t *reply, struct bytes tool, enum verb verb)
{
    struct id_search search = {
        ids,
        {.key = BYTES(""),
         .context = arena_copy(&ids->arena, tool),
         .was_created = verb == VERB_CREATE,
         .step = step,
         .reply = reply},
        .end = ids->count < ID_LIMIT ? ids->count + IDS_OF_A_STEP : 0,
        .is_list = verb == VERB_LIST,
    };
    struct buffer text = {0};

    if (verb >= VERB_REMOVE)
        return;

    /* The data comes first, and the whole result last. */
    if (json_array_size(reply) > 1)
        search_value(&search, json_array_get(reply, 0), search.found, 0);

    placeholders_write_text(&text, reply);

    struct bytes head = bytes_head(buffer_bytes(&text), TEXT_READ);
    bool is_json = json_array_size(reply) > 1 && head.size && is_one_of(*head.data, "[{");

    for (struct bytes rest = head; rest.size && !is_json;)
        search_line(&search, head, bytes_cut(&rest, '\n'));

    search.in_arguments = true;
    search.end += search.end ? IDS_OF_A_STEP : 0;
    if (verb == VERB_CREATE)
        search_value(&search, json_object_get(step, "arguments"), search.found, 0);

    buffer_free(&text);
    buffer_free(&search.pointer);
}

void ids_note_removal(struct ids *ids, const json_t *value)
{
    for (size_t index = 0; index < ids->count; index++)
        ids->items[index].was_removed |= !value || json_equal(ids->items[index].value, value);
}

/* Matching */

/* What a parameter asks for, such as the "id" of an "order". */
struct wanted_id {
    struct bytes name;
    struct bytes kind;  /* absent if the name is only that of a thing */
    struct bytes thing; /* any of these words */
    bool is_process;
    bool is_new; /* the call gives something this name */
};

static bool is_kind(struct bytes word)
{
    return word_is_id(word) || word_is_name(word);
}

/* "The name of the entity where…" */
static bool read_description(struct wanted_id *wanted, struct bytes description)
{
    for (int words = 0; words < 4; words++) {
        struct bytes word = bytes_cut(&description, ' ');

        if (is_kind(word) && bytes_skip(&description, "of ")) {
            bytes_skip(&description, "the ");
            bytes_skip(&description, "a ");
            wanted->kind = word;
            wanted->thing = phrase_first_word(description);
            return true;
        }
    }
    return false;
}

static struct wanted_id wanted_by(const struct parameter *parameter)
{
    struct bytes name = parameter->name;
    struct bytes last = phrase_last_word(name);
    struct wanted_id wanted = {name, .thing = last};

    if (is_kind(last)) {
        wanted.kind = last;
        wanted.thing = last.size < name.size ? bytes_head(name, name.size - last.size - 1)
                                             : phrase_last_word(parameter->tool);
    } else {
        read_description(&wanted, parameter->description);
    }

    wanted.is_process = phrase_has_one_of(name, "pid|process id");
    wanted.is_new = phrase_has_any(name, "new") ||
                    (parameter->verb == VERB_CREATE && !word_is_id(wanted.kind) &&
                     (!wanted.kind.size || phrase_shared_word(wanted.thing, parameter->tool).size));
    return wanted;
}

static int fit_of(const struct wanted_id *wanted, const struct earlier_id *id)
{
    struct bytes kind = phrase_last_word(id->key);
    bool is_of_thing = phrase_shared_word(wanted->thing, id->context).size ||
                       phrase_shared_word(wanted->thing, id->key).size;
    bool is_same_key = id->key.size && bytes_equal(id->key, wanted->name);
    bool is_same_kind = wanted->kind.size && (bytes_equal(kind, wanted->kind) ||
                                              (word_is_id(kind) && word_is_id(wanted->kind)));
    bool is_item = id->pointer && (!kind.size || bytes_is(kind, "result"));

    /* Any other process may be the server itself. */
    if (wanted->is_process && !(id->was_created && phrase_has_any(id->key, "pid process")))
        return 0;

    if (is_same_key && wanted->kind.size && (is_of_thing || wanted->kind.size < wanted->name.size))
        return FIT_SAME_KEY;
    if (is_of_thing && (is_same_kind || (!wanted->kind.size && (is_kind(kind) || is_item))))
        return FIT_OF_THAT_THING + (bytes_equal(kind, wanted->kind) ? 5 : 0);
    if (is_same_kind && (word_is_id(kind) || id->was_created))
        return FIT_SOME_ID;
    if (is_same_key || is_same_kind || is_of_thing)
        return FIT_SAME_WORD;

    return is_kind(kind) || is_item ? FIT_ANY : 0;
}

static bool is_matched(const struct id_matches *matches, const struct earlier_id *id)
{
    for (size_t index = 0; index < matches->count; index++) {
        if (json_equal(matches->items[index]->value, id->value))
            return true;
    }
    return false;
}

/* What the audit created goes before what was there, and JSON before prose. */
static int score_of(const struct wanted_id *wanted, const struct earlier_id *id)
{
    int fit = fit_of(wanted, id);

    if (fit && id->was_removed)
        return 1;
    return fit ? fit + 2 * id->was_created + !id->pattern : 0;
}

struct id_matches ids_match(const struct ids *ids, const struct parameter *parameter)
{
    struct wanted_id wanted = wanted_by(parameter);
    struct id_matches matches = {0};

    while (matches.count < ID_MATCH_LIMIT &&
           (wanted.kind.size || !name_is_free_text(wanted.name))) {
        const struct earlier_id *best = NULL;
        int best_score = 0;

        for (size_t index = 0; index < ids->count; index++) {
            int score = score_of(&wanted, &ids->items[index]);

            if (score > best_score && !is_matched(&matches, &ids->items[index])) {
                best = &ids->items[index];
                best_score = score;
            }
        }
        if (!best)
            break;

        matches.items[matches.count++] = best;
        matches.related += best_score >= FIT_SAME_WORD;
        matches.likely += best_score >= FIT_LIKELY && !wanted.is_new;
    }
    return matches;
}

/* Placeholders */

static const char *name_step(struct ids *ids, const struct earlier_id *id, json_t *names)
{
    while (!json_object_get(id->step, "name")) {
        const char *name = arena_printf(&ids->arena, "reply%zu", ++ids->steps_named).data;

        if (!json_object_get(names, name))
            json_object_set_new(id->step, "name", json_string(name));
    }
    return tree_get_text(id->step, "name").data;
}

/* The pointer to what the step takes with that pattern. */
static const char *take_in_step(struct arena *arena, const struct earlier_id *id)
{
    if (!json_object_get(id->step, "take"))
        json_object_set_new(id->step, "take", json_object());

    json_t *take = json_object_get(id->step, "take");

    TREE_EACH_MEMBER (key, pattern, take) {
        if (bytes_is(tree_text(pattern), id->pattern))
            return arena_printf(arena, "/%s", key).data;
    }

    const char *pointer = arena_printf(arena, "/taken%zu", json_object_size(take) + 1).data;

    json_object_set_new(take, pointer + 1, json_string(id->pattern));
    return pointer;
}

json_t *ids_refer(struct ids *ids, const struct earlier_id *id, bool as_number, json_t *names)
{
    if (!id->pointer && !id->pattern)
        return json_incref(id->value);

    const char *name = name_step(ids, id, names);
    const char *pointer = id->pattern ? take_in_step(&ids->arena, id) : id->pointer;
    const char *conversion = as_number == json_is_integer(id->value) ? ""
                             : as_number                             ? "|number"
                                                                     : "|text";

    placeholders_name_reply(names, id->step, id->reply);
    return json_sprintf("${%s%s%s}", name, pointer, conversion);
}

void ids_free(struct ids *ids)
{
    for (size_t index = 0; index < ids->count; index++) {
        json_decref(ids->items[index].value);
        json_decref(ids->items[index].step);
        json_decref(ids->items[index].reply);
    }
    free(ids->items);
    arena_free(&ids->arena);
}
