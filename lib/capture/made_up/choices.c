#include "capture/made_up/choices.h"

#include <stdlib.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "capture/made_up/meanings.h"
#include "capture/made_up/phrases.h"
#include "json/tree.h"

enum {
    OPTIONS_TRIED = 4,
    LIST_DISTANCE = 20, /* from the words that announce a list */
    DISTINCT_SIZE = 4,
};

#define LACK_SIGNS                                                                                 \
    "required|require|missing|must be set|provide|provided|specify|specified|either|need|at "      \
    "least one"

static const char *const option_signs[] = {
    "one of",      "valid values", "valid options", "allowed",  "supported", "available",
    "choose from", "must be",      "should be",     "expected", NULL,
};

struct complaint {
    struct arena arena;
    struct bytes text;
    struct bytes phrase;
    json_t *suggested;
};

struct argument_choice *choices_get(struct argument_choices *choices, struct bytes name)
{
    struct table_entry *entry = table_put(&choices->by_name, name);

    if (!entry->value)
        entry->value = memory_new(sizeof(struct argument_choice));
    return entry->value;
}

void choices_forget_arguments(struct argument_choices *choices)
{
    TABLE_EACH (entry, &choices->by_name) {
        struct argument_choice *choice = entry->value;

        json_decref(choice->sent);
        choice->sent = NULL;
        choice->is_optional = choice->is_present = false;
    }
}

/* "must be one of: kg, lb" */
static json_t *listed_options(struct bytes text)
{
    const char *found = NULL;
    const char *const *sign = option_signs;

    /* "Unsupported unit. Supported: kg" has its list after the last. */
    for (; *sign && !found; sign += !found) {
        for (const char *next = text.data; (next = strcasestr(next, *sign)); next++)
            found = next;
    }
    if (!found)
        return json_array();

    struct bytes rest = bytes_of(found + strlen(*sign));
    struct bytes line = bytes_cut(&rest, '\n');
    bool quotes_soon = strcspn(line.data, "\"'`") < LIST_DISTANCE;
    json_t *options = phrase_quotations(line, quotes_soon ? OPTIONS_TRIED : 0);
    const char *colon = bytes_find(bytes_head(line, LIST_DISTANCE), BYTES(":"));
    const char *verb = bytes_find(bytes_head(line, LIST_DISTANCE), BYTES(" are "));
    const char *start = colon ? colon + 1 : verb ? verb + strlen(" are ") : NULL;
    bool is_list = !json_array_size(options) && (start || sign == option_signs);
    const char *separator = bytes_contains(line, ",") ? "," : bytes_contains(line, "|") ? "|" : "/";

    if (start)
        line = bytes_between(start, line.data + line.size);

    while (is_list && line.size && json_array_size(options) < OPTIONS_TRIED) {
        struct bytes item = bytes_cut(&line, *separator);

        while (item.size && !is_alphanumeric(*item.data))
            item = bytes_from(item, 1);
        item = phrase_first_word(item);
        while (item.size && !is_alphanumeric(item.data[item.size - 1]))
            item.size--;
        if (item.size)
            json_array_append_new(options, tree_string(item));
    }
    return options;
}

static json_t *suggestions_in(const struct complaint *complaint)
{
    struct meaning meaning = meaning_of_complaint(complaint->phrase);
    json_t *forms = meaning.forms[0] ? json_array() : listed_options(complaint->text);

    for (size_t index = 0; index < FORM_LIMIT && meaning.forms[index]; index++)
        json_array_append_new(forms, json_string(meaning.forms[index]));
    return forms;
}

static bool is_named(struct complaint *complaint, const struct table_entry *entry)
{
    return phrase_has(complaint->phrase, phrase_of(&complaint->arena, entry->key));
}

static bool is_quoted(struct complaint *complaint, const struct table_entry *entry)
{
    struct bytes sent = tree_text(((struct argument_choice *)entry->value)->sent);

    return sent.size >= DISTINCT_SIZE && bytes_find(complaint->text, sent);
}

static bool is_any(struct complaint *complaint, const struct table_entry *entry)
{
    return json_array_size(complaint->suggested) &&
           tree_text(((struct argument_choice *)entry->value)->sent).size;
}

static bool add_named(struct argument_choices *choices, struct complaint *complaint,
                      struct bytes words)
{
    bool added = false;

    TABLE_EACH (entry, &choices->by_name) {
        struct argument_choice *choice = entry->value;

        if (choice->is_optional && !choice->is_present && !choice->is_dropped &&
            phrase_has(words, phrase_of(&complaint->arena, entry->key)))
            added = choice->is_added = true;
    }
    return added;
}

/* Of "a and b, or c", one side is enough, and both may be too many. */
static bool add_lacking(struct argument_choices *choices, struct complaint *complaint)
{
    struct bytes rest = complaint->phrase;

    for (const char *end; (end = bytes_find(rest, BYTES(" or ")));
         rest = bytes_of(end + strlen(" or "))) {
        if (add_named(choices, complaint, bytes_between(rest.data, end)))
            return true;
    }
    return add_named(choices, complaint, rest);
}

/* "Stash reference is required", where the parameter is stashRef. */
static bool add_hinted(struct argument_choices *choices, struct complaint *complaint)
{
    const char *sign = bytes_find(complaint->phrase, BYTES(" required"));
    struct bytes before =
        bytes_between(complaint->phrase.data, sign ? sign : complaint->phrase.data);
    struct bytes subject =
        bytes_from(before, before.size > LIST_DISTANCE ? before.size - LIST_DISTANCE : 0);

    TABLE_EACH (entry, &choices->by_name) {
        struct argument_choice *choice = entry->value;

        if (choice->is_optional && !choice->is_present && !choice->is_dropped &&
            phrase_shared_word(phrase_of(&complaint->arena, entry->key), subject).size)
            return choice->is_added = true;
    }
    return false;
}

static void change(const struct argument_choices *choices, struct argument_choice *choice,
                   json_t *suggested)
{
    if (json_array_size(suggested) && !json_equal(suggested, choice->suggested)) {
        json_decref(choice->suggested);
        choice->suggested = json_incref(suggested);
        choice->rank = 0;
    } else if (choice->is_optional && !choice->is_added && choices->breadth != BREADTH_REQUIRED) {
        choice->is_dropped = true;
    } else {
        choice->rank++;
    }
}

static bool change_each(struct argument_choices *choices, struct complaint *complaint,
                        bool (*is_at_fault)(struct complaint *, const struct table_entry *))
{
    bool is_conflict =
        phrase_has_one_of(complaint->phrase, "both|together|exclusive|only one|exactly one");
    bool changed = false;

    TABLE_EACH (entry, &choices->by_name) {
        struct argument_choice *choice = entry->value;
        bool has_worked = choices->avoids_defaults && (!choice->is_optional || choice->is_added);

        if (choice->is_present && !choice->fixed && !has_worked && !(changed && is_conflict) &&
            is_at_fault(complaint, entry)) {
            change(choices, choice, complaint->suggested);
            changed = true;
        }
    }
    return changed;
}

static size_t count_texts(const struct argument_choices *choices)
{
    size_t count = 0;

    TABLE_EACH (entry, &choices->by_name)
        count += tree_text(((struct argument_choice *)entry->value)->sent).size > 0;
    return count;
}

static bool heed_loosely(struct argument_choices *choices, struct complaint *complaint)
{
    return change_each(choices, complaint, is_named) || add_lacking(choices, complaint) ||
           (count_texts(choices) == 1 && change_each(choices, complaint, is_any));
}

enum remedy choices_heed(struct argument_choices *choices, struct bytes complaint,
                         bool may_blame_reply)
{
    struct complaint read = {0};
    enum remedy remedy = REMEDY_NONE;

    read.text = arena_copy(&read.arena, complaint);
    read.phrase = phrase_of(&read.arena, complaint);
    read.suggested = suggestions_in(&read);

    if (phrase_has_one_of(read.phrase, LACK_SIGNS) &&
        (add_lacking(choices, &read) || (!may_blame_reply && add_hinted(choices, &read))))
        remedy = REMEDY_ADDITION;
    else if (change_each(choices, &read, is_quoted) ||
             (!may_blame_reply && heed_loosely(choices, &read)))
        remedy = REMEDY_CHANGE;

    json_decref(read.suggested);
    arena_free(&read.arena);
    return remedy;
}

/* A reason that names nothing is about a union or a condition at the top. */
void choices_repair(struct argument_choices *choices, struct bytes fault)
{
    struct complaint read = {.suggested = json_array()};

    read.phrase = phrase_of(&read.arena, fault);
    if (!(phrase_has_any(read.phrase, "lack") && add_lacking(choices, &read)) &&
        !change_each(choices, &read, is_named)) {
        choices_get(choices, BYTES(""))->rank++;
        choices->breadth -= choices->breadth != BREADTH_REQUIRED;
    }

    json_decref(read.suggested);
    arena_free(&read.arena);
}

/*
 * A call that tries out options tries fewer. Any other tries the second-best values, then the best
 * with all options, and then the values that are left.
 */
void choices_guess(struct argument_choices *choices)
{
    if (choices->avoids_defaults) {
        choices->breadth -= choices->breadth != BREADTH_REQUIRED;
        return;
    }

    size_t guess = ++choices->guesses;

    choices->breadth = guess == 2 ? BREADTH_ALL : BREADTH_REQUIRED;
    TABLE_EACH (entry, &choices->by_name) {
        struct argument_choice *choice = entry->value;

        if (!choice->suggested)
            choice->rank = guess == 2 ? 0 : guess - (guess > 2);
    }
}

static void free_choice(void *value)
{
    struct argument_choice *choice = value;

    json_decref(choice->suggested);
    json_decref(choice->sent);
    free(choice);
}

void choices_free(struct argument_choices *choices)
{
    table_free(&choices->by_name, free_choice);
    *choices = (struct argument_choices){0};
}
