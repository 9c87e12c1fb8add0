#include "redact/homes.h"

#include "base/buffer.h"
#include "base/path.h"
#include "redact/looks.h"
#include "step/placeholder.h"

enum {
    HOME_LIMIT = 16,
    NAME_LIMIT = 64,
    PATH_REACH = 128,

    /* A shorter name is replaced only in its home, since it would match too much elsewhere. */
    ROAMING_MINIMUM = 4,
};

/* Accounts that are nobody in particular, and what runtimes look for in every parent directory. */
static const char impersonal[] =
    " admin all app appuser bin build circleci codespace debian default deploy dev docker ec2-user "
    "etc example gitpod guest home include jenkins jovyan lib linuxbrew me name nobody node "
    "node_modules nonexistent nonroot project public root runner runneradmin sandbox shared src "
    "test tmp ubuntu user username vagrant vscode work workspace www www-data you ";

/* What may precede /home or /Users in a path that still leads to the homes. */
static const char *const mounts[] = {"/var", "/usr", "/export", "/root", "/c", "/Data", "-I", "-L"};

static bool is_personal(struct bytes name)
{
    struct bytes ending = looks_last_word(name, "");

    return name.size > 0 && name.size <= NAME_LIMIT && name.data[0] != '.' &&
           !looks_listed(name, impersonal) && !placeholder_in(name) &&
           !(ending.size < name.size &&
             (looks_like_file_extension(ending) || bytes_is(ending, "py")));
}

/* Not in a web address or a source tree, as in src/home/index.js. */
static bool begins_path(struct bytes before)
{
    for (size_t index = 0; index < COUNT_OF(mounts); index++) {
        if (bytes_ends(before, mounts[index]))
            return true;
    }

    if (before.size == 0 || bytes_ends(before, ".."))
        return true;

    char last = before.data[before.size - 1];

    return !is_alphanumeric(last) && !is_one_of(last, "._-~@}]*");
}

static struct bytes take_name(struct bytes rest, char separator)
{
    size_t size = 0;

    while (size < rest.size && size <= NAME_LIMIT &&
           (is_alphanumeric(rest.data[size]) || is_one_of(rest.data[size], "._-") ||
            (unsigned char)rest.data[size] >= 0x80))
        size++;

    /* A name can be two words, if the path goes on after them. */
    struct bytes surname =
        looks_take_word(bytes_head(bytes_from(rest, size + 1), NAME_LIMIT), ".-");
    struct bytes after = bytes_from(rest, size + 1 + surname.size);

    if (surname.size && rest.data[size] == ' ' && after.size && after.data[0] == separator &&
        (separator == '\\' || (is_upper(rest.data[0]) && is_upper(surname.data[0]))))
        size += 1 + surname.size;

    while (size && rest.data[size - 1] == '.')
        size--;

    return bytes_head(rest, size);
}

struct bytes homes_mark(struct marks *marks, struct bytes text, struct bytes cue)
{
    struct bytes rest = bytes_between(bytes_end(cue), bytes_end(text));
    char separator = cue.data[0];

    if (rest.size == 0 || rest.data[0] != separator ||
        !begins_path(bytes_between(text.data, cue.data)))
        return BYTES_ABSENT;

    struct bytes name = take_name(bytes_from(rest, 1), separator);

    if (!is_personal(name))
        return BYTES_ABSENT;

    marks_add_new(marks, text, name, "user", 0);
    return name;
}

void homes_learn(struct homes *homes, struct bytes home)
{
    while (bytes_ends(home, "/"))
        home.size--;

    homes->knows_user |= home.size > 0;
    if (!bytes_starts(home, "/") || !is_personal(path_name(home)))
        return;

    struct table_entry *entry = table_put(&homes->paths, home);

    entry->value = (void *)path_name(entry->key).data;
    table_touch(&homes->paths, entry);
    if (homes->paths.count > HOME_LIMIT)
        table_remove(&homes->paths, homes->paths.oldest);
}

void homes_assume(struct homes *homes, struct bytes name)
{
    if (homes->knows_user || !name.size)
        return;

    struct buffer home = {0};

    buffer_printf(&home, "/home/%.*s", BYTES_PRINTF(name));
    homes_learn(homes, buffer_bytes(&home));
    buffer_free(&home);
}

/* On the short fields of most steps, memmem costs more to set up than this takes. */
static const char *find_name(struct bytes text, struct bytes name)
{
    for (const char *place = text.data;
         (place = memchr(place, name.data[0], (size_t)(bytes_end(text) - place))); place++) {
        if (bytes_equal(bytes_head(bytes_between(place, bytes_end(text)), name.size), name))
            return place;
    }

    return NULL;
}

bool homes_are_named_in(const struct homes *homes, struct bytes text)
{
    TABLE_EACH (home, &homes->paths) {
        if (find_name(text, bytes_between(home->value, bytes_end(home->key))))
            return true;
    }

    return false;
}

/* As in /tmp/pytest-of-NAME, ~NAME or USER=NAME. */
static bool stands_in_path(struct bytes before)
{
    struct bytes word =
        looks_last_word(looks_before(before, bytes_end(before), PATH_REACH), "._-/\\");

    return bytes_contains(word, "/") || bytes_contains(word, "\\") || bytes_ends(before, "~") ||
           bytes_ends(before, "USER=") || bytes_ends(before, "LOGNAME=");
}

static void mark_name(struct marks *marks, struct bytes text, struct bytes home)
{
    struct bytes name = path_name(home);
    const char *place;

    for (struct bytes rest = text; (place = find_name(rest, name));) {
        struct bytes before = bytes_between(text.data, place);

        rest = bytes_between(place + name.size, bytes_end(text));
        if (!looks_apart(text, (struct bytes){place, name.size}))
            continue;

        bool in_home = before.size + name.size >= home.size &&
                       bytes_equal(bytes_between(rest.data - home.size, rest.data), home);

        if (in_home || (name.size >= ROAMING_MINIMUM && stands_in_path(before)))
            marks_add_new(marks, text, (struct bytes){place, name.size}, "user", 0);
    }
}

void homes_mark_learned(const struct homes *homes, struct marks *marks, struct bytes text)
{
    TABLE_EACH (home, &homes->paths)
        mark_name(marks, text, home->key);
}

void homes_free(struct homes *homes)
{
    table_free(&homes->paths, NULL);
}
