#include "judge/compare/details.h"

#include "judge/compare/names.h"
#include "judge/compare/wording.h"
#include "step/brief.h"
#include "step/request.h"

enum {
    LINE_LIMIT = 64,
    SIZE_LIMIT = 16 << 10,
    EXCERPT_SIZE = 400,
};

/* A log may not show these, so it says nothing when one run lacks them. */
static const char *const mode_fields[] = {"mode", "umask", NULL};

static void write_line(struct buffer *out, const char *label, struct bytes text)
{
    if (!text.size)
        return;

    buffer_add_string(out, label);
    brief_text(out, text, EXCERPT_SIZE);
    buffer_add_byte(out, '\n');
}

static void write_each(struct buffer *out, const char *label, struct bytes json)
{
    json_t *names = json.size ? tree_parse(json) : NULL;

    TREE_EACH (name, names) {
        if (!request_field_is_routine(tree_text(name)))
            write_line(out, label, tree_text(name));
    }
    json_decref(names);
}

void details_write(struct buffer *out, const struct places *places, const struct compared *effect,
                   const struct effect *recorded)
{
    if (operation_changes_files(effect->op)) {
        buffer_add_string(out, recorded->append ? "append\n" : "");
        buffer_add_string(out, recorded->symbolic ? "symbolic\n" : "");
        buffer_add_string(out, recorded->mount ? "mount\n" : "");
        write_line(out, "mode ", recorded->mode);
        write_line(out, "umask ", recorded->umask);
        write_line(out, "", recorded->error);
    }

    write_each(out, DETAIL_FIELD, recorded->fields);
    write_each(out, DETAIL_SENDS, recorded->sends);

    /* The command that launches the server is an input. */
    if (effect->op == OP_EXEC && !effect->fold.data && recorded->argv.data) {
        places_write(places, out, recorded->argv);
        buffer_add_byte(out, '\n');
    }
}

static size_t count_lines(struct bytes lines)
{
    size_t count = 0;

    for (; lines.size; count++)
        bytes_cut(&lines, '\n');
    return count;
}

static bool has_line(struct bytes lines, struct bytes line)
{
    while (lines.size) {
        if (bytes_equal(bytes_cut(&lines, '\n'), line))
            return true;
    }
    return false;
}

struct bytes details_join(struct arena *arena, struct bytes known, struct bytes more)
{
    while (more.size && !bytes_is(known, DETAIL_TOO_MANY)) {
        struct bytes line = bytes_cut(&more, '\n');

        if (has_line(known, line))
            continue;

        bool is_of_request = bytes_starts(line, DETAIL_FIELD) || bytes_starts(line, DETAIL_SENDS);

        known = (!is_of_request && count_lines(known) == LINE_LIMIT) ||
                        known.size + line.size > SIZE_LIMIT
                    ? BYTES(DETAIL_TOO_MANY)
                    : arena_printf(arena, "%.*s%.*s\n", BYTES_PRINTF(known), BYTES_PRINTF(line));
    }
    return known;
}

/* Comparing */

static bool is_mode(struct bytes line)
{
    return bytes_among(bytes_cut(&line, ' '), mode_fields);
}

static bool shows_mode(struct bytes lines)
{
    while (lines.size) {
        if (is_mode(bytes_cut(&lines, '\n')))
            return true;
    }
    return false;
}

/* One sighting's details: each line as it is compared, with the line as it is shown. */
static json_t *read_lines(const struct comparison *comparison, const struct compared *effect,
                          const struct sighting *sighting, bool with_modes)
{
    json_t *lines = json_object();
    struct buffer shown = {0};
    struct buffer steady = {0};

    for (struct bytes rest = sighting->arguments; rest.size;) {
        struct bytes line = bytes_cut(&rest, '\n');

        buffer_clear(&shown);
        buffer_clear(&steady);
        comparison_normalise(comparison, sighting->run, &shown, line);

        /* Arguments hold process ids, times, ports and the names of temporary files. */
        names_write_steady(&steady, buffer_bytes(&shown));

        if (with_modes || !is_mode(line))
            tree_set_text(lines, buffer_string(effect->op == OP_EXEC ? &steady : &shown),
                          buffer_bytes(&shown));
    }

    buffer_free(&shown);
    buffer_free(&steady);
    return lines;
}

/* The order of the lines does not count. */
static uint64_t hash_lines(json_t *lines)
{
    uint64_t sum = 0;
    const char *line;
    const json_t *unused;

    json_object_foreach (lines, line, unused)
        sum += table_hash(bytes_of(line));
    return sum;
}

/* A command is shown as its words. */
static void write_shown(struct buffer *out, struct bytes line)
{
    json_t *words = bytes_starts(line, "[") ? tree_parse(line) : NULL;

    if (words)
        wording_command(out, words, true);
    else
        buffer_add(out, line);
    json_decref(words);
}

/* Sets `key` to the lines that `other` lacks, if there are any. */
static void set_own_lines(json_t *difference, const char *key, json_t *lines, const json_t *other)
{
    struct buffer whole = {0};
    struct buffer excerpt = {0};
    const char *line;
    const json_t *shown;

    json_object_foreach (lines, line, shown) {
        if (json_object_get(other, line))
            continue;
        buffer_add_string(&whole, whole.size ? "; " : "");
        write_shown(&whole, tree_text(shown));
    }

    brief_text(&excerpt, buffer_bytes(&whole), EXCERPT_SIZE);
    if (excerpt.size)
        wording_set(difference, key, &excerpt);

    buffer_free(&whole);
    buffer_free(&excerpt);
}

static json_t *describe(const struct compared *effect, json_t *left, json_t *right)
{
    json_t *difference = json_pack("{s:s}", "path", effect->op == OP_EXEC ? "command" : "details");

    set_own_lines(difference, "left", left, right);
    set_own_lines(difference, "right", right, left);
    return json_pack("[o]", difference);
}

static bool is_comparable(const struct compared *effect, const struct sighting *sighting)
{
    return !bytes_is(sighting->arguments, DETAIL_TOO_MANY) &&
           (effect->op != OP_EXEC || sighting->arguments.size);
}

static void release(void *lines)
{
    json_decref(lines);
}

/* Fills a table for each set of runs with its distinct details. */
static void gather(const struct comparison *comparison, const struct compared *effect,
                   struct table variants[SET_BOTH])
{
    bool with_modes = true;

    for (size_t index = 0; index < effect->seen; index++)
        with_modes &= shows_mode(effect->sightings[index].arguments);

    for (size_t index = 0; index < effect->seen; index++) {
        const struct sighting *sighting = &effect->sightings[index];

        if (!is_comparable(effect, sighting))
            continue;

        json_t *lines = read_lines(comparison, effect, sighting, with_modes);
        uint64_t hash = hash_lines(lines);
        struct table_entry *variant =
            table_put(&variants[comparison->runs.items[sighting->run].set], TABLE_KEY(hash));

        if (variant->value)
            json_decref(lines);
        else
            variant->value = lines;
    }
}

static bool are_all_equal(const struct compared *effect)
{
    for (size_t index = 1; index < effect->seen; index++) {
        if (!bytes_equal(effect->sightings[index].arguments, effect->sightings->arguments))
            return false;
    }
    return true;
}

struct divergence details_compare(const struct comparison *comparison,
                                  const struct compared *effect)
{
    struct table variants[SET_BOTH] = {0};
    struct divergence divergence = {0};

    if (are_all_equal(effect))
        return divergence;

    gather(comparison, effect, variants);

    bool has_sides = comparison_has_sides(comparison);
    const struct table *first = &variants[has_sides ? SET_LEFT : comparison->runs.items->set];
    const struct table_entry *other = has_sides ? variants[SET_RIGHT].oldest : first->newest;

    divergence.unsteady = variants[SET_LEFT].count > 1 || variants[SET_RIGHT].count > 1;
    divergence.differs =
        has_sides ? first->count && other && !divergence_sets_overlap(first, &variants[SET_RIGHT])
                  : divergence.unsteady;
    if (divergence.differs)
        divergence.paths = describe(effect, first->oldest->value, other->value);

    for (size_t set = 0; set < SET_BOTH; set++)
        table_free(&variants[set], release);
    return divergence;
}
