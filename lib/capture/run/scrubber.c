#include "capture/run/scrubber.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/table.h"
#include "capture/process/descriptor.h"
#include "capture/run/random.h"
#include "capture/run/spellings.h"
#include "redact/echoes.h"
#include "redact/looks.h"

enum {
    SHORTEST_PIECE = 12,
    SLOT_BITS = 14,
};

struct value {
    struct bytes name;
    struct bytes text;
    const char *stand_in; /* NULL if it is only watched */
    bool is_seen;
};

/* One spelling of a value. Those that begin alike are chained, the longest first. */
struct replacement {
    struct bytes text;
    struct bytes stand_in;
    struct value *value;
    struct replacement *next;
};

struct scrubber {
    pthread_mutex_t lock;
    struct arena arena;
    struct table values;
    struct table names;
    struct table spelt;
    struct replacement *slots[1 << SLOT_BITS];

    const char *list; /* the file for the values that are seen, or NULL */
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
    table_free(&scrubber->spelt, NULL);
    arena_free(&scrubber->arena);
    free(scrubber);
}

/* The list */

static void write_line(struct scrubber *scrubber, const json_t *note)
{
    struct buffer line = {0};
    int file = open(scrubber->list, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);

    tree_write(&line, note, 0);
    buffer_add_byte(&line, '\n');
    scrubber->list_failed |= file < 0 || !descriptor_write(file, buffer_bytes(&line));
    descriptor_close(&file);
    buffer_free(&line);
}

static void list_value(struct scrubber *scrubber, const struct value *value)
{
    json_t *note = json_object();

    tree_set_text(note, "name", value->name);
    tree_set_text(note, "value", value->stand_in ? bytes_of(value->stand_in) : value->text);
    if (value->stand_in)
        json_object_set_new(note, "stand_in", json_true());
    write_line(scrubber, note);
    json_decref(note);
}

void scrubber_list(struct scrubber *scrubber, const json_t *note)
{
    pthread_mutex_lock(&scrubber->lock);
    if (scrubber->list)
        write_line(scrubber, note);
    pthread_mutex_unlock(&scrubber->lock);
}

void scrubber_list_in(struct scrubber *scrubber, const char *path)
{
    pthread_mutex_lock(&scrubber->lock);
    scrubber->list = arena_copy(&scrubber->arena, bytes_of(path)).data;
    scrubber->list_failed = false;

    /* The recording of a set-up is a part of every run. */
    TABLE_EACH (entry, &scrubber->values) {
        if (path && ((struct value *)entry->value)->is_seen)
            list_value(scrubber, entry->value);
    }
    pthread_mutex_unlock(&scrubber->lock);
}

/* Replacing */

static size_t slot_of(const char *text)
{
    uint32_t head;

    memcpy(&head, text, sizeof head);
    return head * UINT32_C(0x9E3779B1) >> (32 - SLOT_BITS);
}

/* A short value counts only as a word of its own, and not as the fraction in a time. */
static bool stands_alone(struct bytes text, size_t start, size_t size)
{
    bool follows_escape = start > 1 && text.data[start - 2] == '\\';
    bool is_fraction = start > 1 && text.data[start - 1] == '.' && is_digit(text.data[start - 2]);

    return (!start || follows_escape || (!is_alphanumeric(text.data[start - 1]) && !is_fraction)) &&
           (start + size == text.size || !is_alphanumeric(text.data[start + size]));
}

static const struct replacement *match_at(const struct scrubber *scrubber, struct bytes text,
                                          size_t start)
{
    for (const struct replacement *one = scrubber->slots[slot_of(text.data + start)]; one;
         one = one->next) {
        if (bytes_equal(bytes_head(bytes_from(text, start), one->text.size), one->text) &&
            (one->text.size >= SCRUBBER_TRACKED || stands_alone(text, start, one->text.size)))
            return one;
    }

    return NULL;
}

static void replace_all(struct scrubber *scrubber, char *text, size_t size, bool is_recorded)
{
    for (size_t start = 0; scrubber->values.count && start + ECHO_MINIMUM <= size; start++) {
        const struct replacement *one = match_at(scrubber, (struct bytes){text, size}, start);

        if (!one)
            continue;

        if (is_recorded && !one->value->is_seen && scrubber->list)
            list_value(scrubber, one->value);
        one->value->is_seen |= is_recorded;

        /* A value that is only watched may have a secret inside. */
        if (one->value->stand_in) {
            memcpy(text + start, one->stand_in.data, one->stand_in.size);
            start += one->text.size - 1;
        }
    }
}

bool scrubber_apply(struct scrubber *scrubber, char *text, size_t size)
{
    pthread_mutex_lock(&scrubber->lock);
    replace_all(scrubber, text, size, true);

    bool is_listed = !scrubber->list_failed;

    pthread_mutex_unlock(&scrubber->lock);
    return is_listed;
}

bool scrubber_finds(struct scrubber *scrubber, struct bytes text)
{
    bool is_found = false;

    pthread_mutex_lock(&scrubber->lock);
    for (size_t start = 0; !is_found && start + ECHO_MINIMUM <= text.size; start++)
        is_found = match_at(scrubber, text, start) != NULL;
    pthread_mutex_unlock(&scrubber->lock);
    return is_found;
}

/* Learning */

/* Another character of the same kind, which is `preferred` if that will do. */
static char change_character(char character, char preferred)
{
    static const char *const alphabets[] = {RANDOM_DIGITS, RANDOM_LOWER, RANDOM_UPPER};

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

/* What is replaced comes before what is only watched, since that may begin with it. */
static bool comes_before(const struct replacement *one, const struct replacement *other)
{
    if (!one->value->stand_in != !other->value->stand_in)
        return one->value->stand_in != NULL;

    return one->text.size > other->text.size;
}

static void add_replacement(struct scrubber *scrubber, struct value *value, struct bytes text,
                            struct bytes stand_in)
{
    struct table_entry *spelt = table_put(&scrubber->spelt, text);
    const struct replacement *earlier = spelt->value;

    if (text.size < ECHO_MINIMUM || (earlier && (earlier->value->stand_in || !value->stand_in)))
        return;

    struct replacement *one = spelt->value = arena_new(&scrubber->arena, sizeof *one);
    struct replacement **place = &scrubber->slots[slot_of(text.data)];

    *one = (struct replacement){spelt->key, stand_in, value, NULL};
    while (*place && comes_before(*place, one))
        place = &(*place)->next;
    one->next = *place;
    *place = one;
}

/* Whether `size` letters and digits are too many, and too mixed, to be a word or a number. */
static bool is_telling(const char *start, size_t size)
{
    return size >= SHORTEST_PIECE && strspn(start, RANDOM_DIGITS) < size &&
           strspn(start, RANDOM_UPPER) < size && strspn(start + 1, RANDOM_LOWER) < size - 1;
}

/*
 * Every language escapes punctuation in its own way, and a key is printed line by line. The runs of
 * letters and digits in between stay as they are.
 */
static void add_spellings(struct scrubber *scrubber, struct value *value)
{
    struct bytes text = value->text;
    const char *stand_in = value->stand_in ? value->stand_in : text.data;

    for (unsigned spelling = 0; spelling < SPELLING_COUNT; spelling++)
        add_replacement(
            scrubber, value, spelling_write(&scrubber->arena, spelling, text),
            spelling_write(&scrubber->arena, spelling, (struct bytes){stand_in, text.size}));

    for (size_t start = 0; start < text.size;) {
        size_t size = strspn(text.data + start, RANDOM_DIGITS RANDOM_LOWER RANDOM_UPPER);

        if (is_telling(text.data + start, size))
            add_replacement(scrubber, value, (struct bytes){text.data + start, size},
                            (struct bytes){stand_in + start, size});
        start += size + 1;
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
    if (text.size < ECHO_MINIMUM)
        return NULL;

    pthread_mutex_lock(&scrubber->lock);

    struct table_entry *entry = table_put(&scrubber->values, text);
    struct value *value = entry->value;

    if (!value || (replaces && !value->stand_in)) {
        entry->value = value = arena_new(&scrubber->arena, sizeof *value);
        *value = (struct value){unused_name(scrubber, name), entry->key,
                                replaces ? invent_stand_in(scrubber, text) : NULL, false};
        add_spellings(scrubber, value);
    }

    pthread_mutex_unlock(&scrubber->lock);
    return value->stand_in;
}

const char *scrubber_add(struct scrubber *scrubber, struct bytes name, struct bytes secret)
{
    /* A stand-in for so common a text would garble the rest of the recording. */
    bool is_distinct =
        secret.size >= SCRUBBER_TRACKED || (secret.size >= ECHO_TELLING && !looks_plain(secret));

    return learn(scrubber, name, secret, is_distinct);
}

void scrubber_watch(struct scrubber *scrubber, struct bytes name, struct bytes value)
{
    learn(scrubber, name, value, false);
}

bool scrubber_knows(struct scrubber *scrubber, struct bytes secret)
{
    pthread_mutex_lock(&scrubber->lock);

    const struct value *value = table_get(&scrubber->values, secret);

    pthread_mutex_unlock(&scrubber->lock);
    return value && value->stand_in;
}
