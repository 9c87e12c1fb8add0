#include "capture/run/scrubber.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/searcher.h"
#include "base/table.h"
#include "base/unescape.h"
#include "capture/process/system.h"
#include "redact/looks.h"

enum {
    SHORTEST_PIECE = 12,
    ESCAPE_LAYERS = 12,
};

struct guarded_value {
    struct bytes name;
    struct bytes text;
    const char *stand_in; /* NULL if it is only watched */
    bool is_seen;
};

/* What is looked for: all of a value, or a run of letters and digits in it. */
struct guarded_part {
    struct guarded_value *value;
    struct bytes text;
};

struct scrubber {
    pthread_mutex_t lock;
    struct arena arena;
    struct table values;
    struct table names;
    struct searcher searcher;
    struct buffer forms[2];

    struct table lists; /* the files for the values that are seen, by path */
    bool list_failed;
};

struct scrubber *scrubber_new(void)
{
    struct scrubber *scrubber = memory_new(sizeof *scrubber);

    pthread_mutex_init(&scrubber->lock, NULL);
    return scrubber;
}

void scrubber_free(struct scrubber *scrubber)
{
    pthread_mutex_destroy(&scrubber->lock);
    table_free(&scrubber->values, NULL);
    table_free(&scrubber->names, NULL);
    table_free(&scrubber->lists, NULL);
    searcher_free(&scrubber->searcher);
    buffer_free(&scrubber->forms[0]);
    buffer_free(&scrubber->forms[1]);
    arena_free(&scrubber->arena);
    free(scrubber);
}

/* The list */

static void write_line(struct scrubber *scrubber, const char *path, const json_t *note)
{
    struct buffer line = {0};
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);

    tree_write(&line, note, 0);
    buffer_add_byte(&line, '\n');
    scrubber->list_failed |= file < 0 || !descriptor_write(file, buffer_bytes(&line));
    descriptor_close(&file);
    buffer_free(&line);
}

static void list_value(struct scrubber *scrubber, const char *path,
                       const struct guarded_value *value)
{
    json_t *note = json_object();

    tree_set_text(note, "name", value->name);
    tree_set_text(note, "value", value->stand_in ? bytes_of(value->stand_in) : value->text);
    if (value->stand_in)
        json_object_set_new(note, "stand_in", json_true());
    write_line(scrubber, path, note);
    json_decref(note);
}

void scrubber_list(struct scrubber *scrubber, const json_t *note)
{
    pthread_mutex_lock(&scrubber->lock);
    TABLE_EACH (list, &scrubber->lists)
        write_line(scrubber, list->key.data, note);
    pthread_mutex_unlock(&scrubber->lock);
}

void scrubber_list_in(struct scrubber *scrubber, const char *path)
{
    pthread_mutex_lock(&scrubber->lock);
    table_put(&scrubber->lists, bytes_of(path));

    /* The recording of a set-up is a part of every run. */
    TABLE_EACH (entry, &scrubber->values) {
        if (((struct guarded_value *)entry->value)->is_seen)
            list_value(scrubber, path, entry->value);
    }
    pthread_mutex_unlock(&scrubber->lock);
}

void scrubber_stop_listing(struct scrubber *scrubber, const char *path)
{
    pthread_mutex_lock(&scrubber->lock);

    table_forget(&scrubber->lists, bytes_of(path));
    scrubber->list_failed &= scrubber->lists.count > 0;
    pthread_mutex_unlock(&scrubber->lock);
}

/* Replacing */

/* One layer of a text. */
struct scrubbing {
    struct scrubber *scrubber;
    bool is_recorded;
    struct bytes text;

    bool has_value;
    struct bytes replaced; /* the last place */
    struct buffer result;  /* empty until something is replaced */
};

static char *result_of(struct scrubbing *layer)
{
    if (!layer->result.size)
        buffer_set(&layer->result, layer->text);

    return layer->result.data;
}

/* As it was given, or as an HTML form writes it. */
static bool is_verbatim(struct bytes seen, struct bytes given)
{
    for (size_t index = 0; index < seen.size; index++) {
        if (seen.data[index] != given.data[index] &&
            !(seen.data[index] == '+' && given.data[index] == ' '))
            return false;
    }

    return true;
}

/* A short value counts only as a word of its own, and not as the fraction in a time. */
static bool stands_alone(struct bytes text, struct bytes seen)
{
    return looks_apart(text, seen) &&
           !(seen.data - text.data > 1 && seen.data[-1] == '.' && is_digit(seen.data[-2]));
}

/* Replacing what is not the secret would garble the recording, and show a flow that never was. */
static bool is_copy(struct bytes text, const struct searcher_match *match, struct bytes given)
{
    bool is_plain = match->form == FORM_PLAIN;

    /* Keys of one issuer begin alike. */
    if (match->size < match->whole_size)
        return 2 * match->size >= match->whole_size && (!is_plain || looks_like_key(match->text));
    if (!is_plain)
        return true;
    if (given.size < SCRUBBER_TRACKED)
        return is_verbatim(match->text, given) && stands_alone(text, match->text);

    return is_verbatim(match->text, given) || !looks_plain(given);
}

/* Writes the same part of the same form of the stand-in, in the case that the secret was in. */
static void replace(struct scrubbing *layer, const struct searcher_match *match)
{
    const struct guarded_part *part = match->value;
    const char *stand_in = part->value->stand_in + (part->text.data - part->value->text.data);
    struct buffer *forms = layer->scrubber->forms;
    struct bytes seen = match->text;
    char *target = result_of(layer) + (seen.data - layer->text.data);

    form_write(&forms[0], match->form, part->text);
    form_write(&forms[1], match->form, (struct bytes){stand_in, part->text.size});

    const char *before = forms[0].data + match->offset;
    const char *after = forms[1].data + match->offset;
    struct bytes usual = {before, match->size};
    bool is_lowered = bytes_has_any(usual, UPPER_CASE) && !bytes_has_any(seen, UPPER_CASE);
    bool is_raised = bytes_has_any(usual, LOWER_CASE) && !bytes_has_any(seen, LOWER_CASE);

    for (size_t index = 0; index < seen.size; index++) {
        if (match->form != FORM_PLAIN && form_is_separator(seen.data[index]))
            continue;

        char byte = (char)(is_lowered ? to_lower(*after) : is_raised ? to_upper(*after) : *after);

        target[index] = (char)(*before == *after ? seen.data[index] : byte);
        before++;
        after++;
    }
}

static void take_match(void *owner, const struct searcher_match *match)
{
    struct scrubbing *layer = owner;
    const struct guarded_part *part = match->value;
    struct guarded_value *value = part->value;
    struct bytes last = layer->replaced;

    if (!is_copy(layer->text, match, part->text) ||
        (last.size && last.data <= match->text.data && bytes_end(match->text) <= bytes_end(last)))
        return;

    if (layer->is_recorded && !value->is_seen) {
        TABLE_EACH (list, &layer->scrubber->lists)
            list_value(layer->scrubber, list->key.data, value);
    }
    value->is_seen |= layer->is_recorded;
    layer->has_value = true;

    if (value->stand_in) {
        replace(layer, match);
        layer->replaced = match->text;
    }
}

/*
 * Every layer is searched as it was, since one may show only a part of what the next shows
 * whole.
 */
static void scrub_layer(struct scrubbing *layer, unsigned depth)
{
    struct buffer plain = {0};

    searcher_find(&layer->scrubber->searcher, layer->text, take_match, layer);

    enum escaping escaping =
        depth < ESCAPE_LAYERS ? unescape_outermost(&plain, layer->text) : ESCAPING_NONE;

    if (!escaping)
        return;

    struct scrubbing inner = {layer->scrubber, layer->is_recorded, buffer_bytes(&plain)};

    scrub_layer(&inner, depth + 1);
    layer->has_value |= inner.has_value;
    if (inner.result.size)
        unescape_carry_back(result_of(layer), layer->text, escaping, inner.text, inner.result.data);

    buffer_free(&inner.result);
    buffer_free(&plain);
}

/* Returns whether `text` held any value. */
static bool replace_all(struct scrubber *scrubber, char *text, size_t size, bool is_recorded)
{
    struct scrubbing outer = {scrubber, is_recorded, {text, size}};

    if (size && !searcher_is_empty(&scrubber->searcher))
        scrub_layer(&outer, 0);
    if (outer.result.size)
        memcpy(text, outer.result.data, size);

    buffer_free(&outer.result);
    return outer.has_value;
}

bool scrubber_apply(struct scrubber *scrubber, char *text, size_t size)
{
    pthread_mutex_lock(&scrubber->lock);
    replace_all(scrubber, text, size, true);

    bool is_listed = !scrubber->list_failed;

    pthread_mutex_unlock(&scrubber->lock);
    return is_listed;
}

/*
 * Replaces the secrets in a copy, of which nothing is listed. Returns whether any value is
 * there.
 */
static bool try_on_copy(struct scrubber *scrubber, struct bytes text, struct buffer *copy)
{
    buffer_set(copy, text);
    pthread_mutex_lock(&scrubber->lock);

    bool is_found = replace_all(scrubber, copy->data, copy->size, false);

    pthread_mutex_unlock(&scrubber->lock);
    return is_found;
}

bool scrubber_finds(struct scrubber *scrubber, struct bytes text)
{
    struct buffer copy = {0};
    bool is_found = try_on_copy(scrubber, text, &copy);

    buffer_free(&copy);
    return is_found;
}

bool scrubber_replaces(struct scrubber *scrubber, struct bytes text)
{
    struct buffer copy = {0};
    bool is_changed = try_on_copy(scrubber, text, &copy) && !bytes_equal(buffer_bytes(&copy), text);

    buffer_free(&copy);
    return is_changed;
}

/* Learning */

/* Another character of the same kind, which is `preferred` if that will do. */
static char change_character(char character, char preferred)
{
    static const char *const alphabets[] = {DIGITS, LOWER_CASE, UPPER_CASE};

    for (size_t kind = 0; kind < COUNT_OF(alphabets); kind++) {
        const char *alphabet = alphabets[kind];

        if (!character || !strchr(alphabet, character))
            continue;

        while (preferred == character || !preferred || !strchr(alphabet, preferred))
            preferred = random_character(alphabet);
        return preferred;
    }
    return character;
}

static char *invent_stand_in(struct scrubber *scrubber, struct bytes secret)
{
    char *stand_in = (char *)arena_copy(&scrubber->arena, secret).data;

    /* A known secret inside this one keeps the stand-in that it has. */
    replace_all(scrubber, stand_in, secret.size, false);
    for (size_t index = 0; index < secret.size; index++) {
        /* How strace spells a control character depends on the digit that follows it. */
        if (index && (unsigned char)secret.data[index - 1] < ' ')
            stand_in[index] = secret.data[index];
        else
            stand_in[index] = change_character(secret.data[index], stand_in[index]);
    }

    /* A number has to stay one in JSON. */
    while (looks_numeric(secret) && *stand_in == '0')
        *stand_in = change_character(*secret.data, '\0');

    return stand_in;
}

/* Whether these letters and digits are too many, and too mixed, to be a word or a number. */
static bool is_mixed(struct bytes run)
{
    return run.size >= SHORTEST_PIECE && !looks_numeric(run) && !bytes_has_only(run, UPPER_CASE) &&
           !bytes_has_only(bytes_from(run, 1), LOWER_CASE);
}

static void add_part(struct scrubber *scrubber, struct guarded_value *value, struct bytes text)
{
    struct guarded_part *part = arena_new(&scrubber->arena, sizeof *part);

    *part = (struct guarded_part){value, text};
    searcher_add(&scrubber->searcher, text, part);
}

/* A key is printed line by line, and a token is taken apart at its dots. */
static void add_parts(struct scrubber *scrubber, struct guarded_value *value)
{
    add_part(scrubber, value, value->text);

    for (struct bytes rest = value->text; rest.size;) {
        struct bytes run = looks_take_word(rest, "");

        if (run.size < value->text.size && is_mixed(run))
            add_part(scrubber, value, run);
        rest = bytes_from(rest, run.size + 1);
    }
}

/* Stand-ins of one name are taken to be equal, so a second value gets a name of its own. */
static struct bytes unused_name(struct scrubber *scrubber, struct bytes name)
{
    struct table_entry *entry = table_put(&scrubber->names, name);
    size_t *uses = entry->value ? entry->value : arena_new(&scrubber->arena, sizeof *uses);

    entry->value = uses;
    return ++*uses == 1 ? entry->key
                        : arena_printf(&scrubber->arena, "%s %zu", entry->key.data, *uses);
}

static const char *learn(struct scrubber *scrubber, struct bytes name, struct bytes text,
                         bool replaces)
{
    if (text.size < SEARCHER_SHORTEST)
        return NULL;

    pthread_mutex_lock(&scrubber->lock);

    struct table_entry *entry = table_put(&scrubber->values, text);
    struct guarded_value *value = entry->value;

    if (!value || (replaces && !value->stand_in)) {
        entry->value = value = arena_new(&scrubber->arena, sizeof *value);
        *value = (struct guarded_value){unused_name(scrubber, name), entry->key,
                                        replaces ? invent_stand_in(scrubber, text) : NULL, false};
        add_parts(scrubber, value);
    }

    pthread_mutex_unlock(&scrubber->lock);
    return value->stand_in;
}

const char *scrubber_add(struct scrubber *scrubber, struct bytes name, struct bytes secret)
{
    /* A stand-in for so common a text would garble the rest of the recording. */
    bool is_distinct = secret.size >= SCRUBBER_TRACKED ||
                       (secret.size >= SEARCHER_DISTINCT && !looks_plain(secret));

    return learn(scrubber, name, secret, is_distinct);
}

void scrubber_watch(struct scrubber *scrubber, struct bytes name, struct bytes value)
{
    learn(scrubber, name, value, false);
}

bool scrubber_knows(struct scrubber *scrubber, struct bytes secret)
{
    pthread_mutex_lock(&scrubber->lock);

    const struct guarded_value *value = table_get(&scrubber->values, secret);

    pthread_mutex_unlock(&scrubber->lock);
    return value && value->stand_in;
}
