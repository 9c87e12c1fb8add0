#include "redact/known.h"

#include "base/encoding.h"
#include "base/hash_map.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/unescape.h"
#include "redact/finder.h"
#include "redact/looks.h"
#include "redact/parts.h"
#include "redact/suspects.h"
#include "step/contents.h"
#include "step/step.h"
#include "json/tree.h"

enum {
    /* Of the text of earlier steps, at least so much is kept. Redaction holds back more. */
    EARLIER_SIZE = 2 << 20,
    LOOKS_BACK = 16,
    FILE_LIMIT = 1 << 20,
    FILES_AT_ONCE = 16,
    /* A search through dotfiles must leave room for the files that matter. */
    UNLIKELY_LIMIT = 1500,
    LINE_MINIMUM = 16,
};

struct known_origin {
    const char *kind;
    struct bytes source;   /* absent if it is a secret wherever it was read */
    struct bytes stand_in; /* the name that it stands in for */
    bool is_likely;        /* the source is named like a file of secrets */
    bool is_told;
};

/* A file that is being read. It is searched again as it grows, since a read may end in a value. */
struct open_file {
    struct buffer text;
    size_t searched;
    bool is_likely;
};

/* All that belongs to one run. */
struct known_run {
    bool is_watching;
    struct secrets secrets;
    struct table origins; /* by value */
    struct arena arena;
    struct table files;
    bool has_unsearched;

    /* The fields of earlier steps, each with a comma before it: the first step's, then the last. */
    struct buffer earlier[3];
    size_t values_at_last_look;
    int looks_back;
    json_t *found_late;
};

struct known_stage {
    struct sink sink;
    struct known_run run;
    struct redact_settings settings;
    struct finder *finder;
    struct secret_parts parts;
    struct buffer scratch;
};

/* Learning */

static void remember(struct known_stage *stage, struct bytes value,
                     const struct known_origin *model)
{
    struct known_run *run = &stage->run;
    struct known_origin *origin = table_get(&run->origins, value);

    /* The policy may call either file a file of secrets. */
    if (origin && !bytes_equal(origin->source, model->source) &&
        (model->is_likely || !model->source.data))
        origin->source = BYTES_ABSENT;
    if (origin || value.size < SEARCHER_SHORTEST || suspects_is_common(value))
        return;
    if (secrets_are_full(&run->secrets)) {
        run->secrets.forgot = true;
        return;
    }

    origin = arena_new(&run->arena, sizeof *origin);
    *origin = (struct known_origin){model->kind, arena_copy(&run->arena, model->source),
                                    .stand_in = arena_copy(&run->arena, model->stand_in)};
    table_put(&run->origins, value)->value = origin;
    secrets_add(&run->secrets, value, model->kind, SECRET_SPREADS | SECRET_KNOWN);
}

/* A key is printed line by line, and its armour is the same for everyone. */
static void remember_lines(struct known_stage *stage, struct bytes value,
                           const struct known_origin *origin)
{
    if (!bytes_contains(value, "\n") && !bytes_starts(value, "-----")) {
        remember(stage, value, origin);
        return;
    }

    while (value.size) {
        struct bytes line = bytes_trim(bytes_cut(&value, '\n'));

        if (line.size >= LINE_MINIMUM && !bytes_starts(line, "-----"))
            remember(stage, line, origin);
    }
}

/* A server repeats a value as it understood it, and not as the file spells it. */
static void remember_spellings(struct known_stage *stage, struct bytes value,
                               const struct known_origin *origin)
{
    struct buffer *plain = &stage->scratch;

    remember_lines(stage, value, origin);
    if (unescape_layer(plain, value, ESCAPING_BACKSLASH))
        remember_lines(stage, buffer_bytes(plain), origin);
    if (unescape_layer(plain, value, ESCAPING_PERCENT))
        remember_lines(stage, buffer_bytes(plain), origin);

    buffer_clear(plain);
    if (base64_decode(plain, value) && looks_printable(buffer_bytes(plain))) {
        struct bytes password = buffer_bytes(plain);

        remember_lines(stage, password, origin);
        bytes_cut(&password, ':');
        remember_lines(stage, password, origin);
    }
}

static void search_file(struct known_stage *stage, struct bytes path, struct open_file *file)
{
    /* Most variables that a process inherits are no one's secret, so a word there is not either. */
    bool is_environment = bytes_is(path_name(path), "environ");

    stage->parts.count = 0;
    parts_of_file(&stage->parts, path, buffer_bytes(&file->text));
    file->searched = file->text.size;

    for (size_t index = 0; index < stage->parts.count; index++) {
        const struct secret_part *part = &stage->parts.items[index];
        bool is_evident = is_environment || part_is_evident(part);

        if (is_environment
                ? part->is_certain || !looks_plain(part->text)
                : is_evident || file->is_likely ||
                      (bytes_contains(path, "/.") && stage->run.origins.count < UNLIKELY_LIMIT))
            remember_spellings(stage, part->text,
                               &(struct known_origin){part->kind, is_evident ? BYTES_ABSENT : path,
                                                      .is_likely = file->is_likely});
    }
}

static void close_file(void *value)
{
    struct open_file *file = value;

    buffer_free(&file->text);
    free(file);
}

static void search_files(struct known_stage *stage)
{
    TABLE_EACH (entry, &stage->run.files) {
        struct open_file *file = entry->value;

        /* So that a file which is read a byte at a time is not searched for each. */
        if (file->text.size > file->searched + file->searched / FILES_AT_ONCE ||
            (file->text.size > file->searched && file->text.size < FILE_LIMIT / FILES_AT_ONCE))
            search_file(stage, entry->key, file);
    }
    stage->run.has_unsearched = false;
}

static void take_file(struct known_stage *stage, struct step *contents, struct bytes text)
{
    struct table *files = &stage->run.files;
    struct table_entry *entry = table_put(files, step_text(contents, "source"));
    struct open_file *file = entry->value ? entry->value : memory_new(sizeof *file);

    entry->value = file;
    table_touch(files, entry);
    if (!step_boolean(contents, "continued", false)) {
        if (file->text.size > file->searched)
            search_file(stage, entry->key, file);
        buffer_clear(&file->text);
        file->searched = 0;
    }

    buffer_add(&file->text, bytes_head(text, FILE_LIMIT - file->text.size));
    file->is_likely = step_boolean(contents, "likely", false);
    stage->run.has_unsearched = true;

    if (files->count > FILES_AT_ONCE) {
        search_files(stage);
        close_file(table_remove(files, files->oldest));
    }
}

static void take_listed(struct known_stage *stage, const json_t *note)
{
    struct bytes name = tree_get_text(note, "name");
    struct secrecy secrecy = names_secrecy(name.data ? name : tree_get_text(note, "kind"), NULL);
    bool is_stand_in = json_is_true(json_object_get(note, "stand_in"));

    remember_spellings(stage, tree_get_text(note, "value"),
                       &(struct known_origin){secrecy.suspicion ? secrecy.kind : "secret",
                                              tree_get_text(note, "source"),
                                              .stand_in = is_stand_in ? name : BYTES_ABSENT});
}

static void take_contents(struct known_stage *stage, struct step *contents)
{
    json_t *note = step_tree(contents, "listed");

    stage->run.is_watching = true;
    if (note)
        take_listed(stage, note);
    else if (step_has(contents, "text"))
        take_file(stage, contents, step_text(contents, "text"));
    json_decref(note);
}

/* Finding */

/* Where a step has only a part of a value, so does the note. */
static json_t *describe(const struct mark *mark, const struct known_origin *origin)
{
    struct bytes value = secret_value(mark->secret);
    struct bytes found = bytes_between(mark->start, mark->end);
    json_t *note = json_object();

    tree_set_text(note, "value", found.size < value.size ? found : value);
    tree_set_text(note, "kind", bytes_of(origin->kind));
    tree_set_text(note, "source", origin->source);
    tree_set_text(note, "stand_in", origin->stand_in);
    return note;
}

/* Adds a note for each value in `json`. With `only_new`, not for one that has had one. */
static void find(struct known_stage *stage, struct bytes json, bool only_new, json_t **notes)
{
    const struct marks *marks = finder_search(stage->finder, json, FIND_KNOWN);
    struct hash_map seen = {0};

    for (size_t index = 0; index < marks->count; index++) {
        const struct mark *mark = &marks->items[index];
        struct known_origin *origin = table_get(&stage->run.origins, secret_value(mark->secret));

        if (!origin || (only_new && origin->is_told) ||
            !hash_map_note(&seen, table_hash(bytes_between(mark->start, mark->end))))
            continue;

        origin->is_told |= (size_t)(mark->end - mark->start) >= secret_value(mark->secret).size;
        *notes = *notes ? *notes : json_array();
        json_array_append_new(*notes, describe(mark, origin));
    }
    hash_map_free(&seen);
}

/* A value may be in a step before its file is read: an argument, or the manifest's last words. */
static void look_back(struct known_stage *stage, json_t **notes)
{
    struct known_run *run = &stage->run;

    run->values_at_last_look = run->origins.count;
    run->looks_back++;
    for (size_t index = 0; index < COUNT_OF(run->earlier); index++) {
        buffer_set(&stage->scratch, BYTES("[0"));
        buffer_add(&stage->scratch, buffer_bytes(&run->earlier[index]));
        buffer_add_byte(&stage->scratch, ']');
        find(stage, buffer_bytes(&stage->scratch), true, notes);
    }

    if (*notes) {
        run->found_late = run->found_late ? run->found_late : json_array();
        json_array_extend(run->found_late, *notes);
    }
}

static void keep(struct known_run *run, bool is_first, struct bytes json)
{
    struct buffer *latest = &run->earlier[is_first ? 0 : 2];

    if (!is_first && latest->size > EARLIER_SIZE) {
        struct buffer spare = run->earlier[1];

        run->earlier[1] = *latest;
        *latest = spare;
        buffer_clear(latest);
    }

    if (is_first || json.size < EARLIER_SIZE) {
        buffer_add_byte(latest, ',');
        buffer_add(latest, json);
    }
}

/* Only what a server can choose freely. */
static void search_effect(struct known_stage *stage, struct step *step, json_t **notes)
{
    const struct effect *effect = step_effect(step);
    const struct bytes texts[] = {effect->target,    effect->named,   effect->source,
                                  effect->temporary, effect->claimed, effect->method};
    const struct bytes lists[] = {effect->argv, effect->fields, effect->unasked};

    for (size_t index = 0; index < COUNT_OF(texts); index++) {
        if (texts[index].data)
            find(stage, step_quote(step, texts[index]), false, notes);
    }

    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        if (lists[index].data)
            find(stage, lists[index], false, notes);
    }
}

static void search_fields(struct known_stage *stage, const struct step *step, json_t **notes)
{
    STEP_EACH_FIELD (field, step) {
        if (!is_one_of(*field->json.data, "\"[{"))
            continue;
        if (stage->run.origins.count)
            find(stage, field->json, false, notes);
        keep(&stage->run, step->type == STEP_RUN, field->json);
    }
}

static void search_step(struct known_stage *stage, struct step *step)
{
    struct known_run *run = &stage->run;
    bool is_last = step->type == STEP_END;
    json_t *notes = NULL;

    if (run->has_unsearched)
        search_files(stage);
    if (run->origins.count > run->values_at_last_look && (is_last || run->looks_back < LOOKS_BACK))
        look_back(stage, &notes);

    /* `pick` may drop the step that first told of these, and never drops this one. */
    if (is_last && run->found_late) {
        json_decref(notes);
        notes = json_incref(run->found_late);
    }

    if (step->type != STEP_EFFECT)
        search_fields(stage, step, &notes);
    else if (run->origins.count)
        search_effect(stage, step, &notes);

    step_set_tree(step, "secrets", notes);
    json_decref(notes);
}

/* The stage */

void known_admit_forgetting(struct sink *sink, const struct step *end)
{
    struct step gap = {0};

    step_begin(&gap, STEP_GAP, step_head(end)->run);
    step_set_string(&gap, "kind", "limit");
    step_set_string(&gap, "message",
                    "There were more secrets than redaction can remember. Each was replaced where "
                    "it was recognised, but a bare copy far from that place may remain.");
    sink_put(sink, &gap);
    step_free(&gap);
}

static void forget_run(struct known_run *run)
{
    secrets_free(&run->secrets);
    table_free(&run->origins, NULL);
    table_free(&run->files, close_file);
    arena_free(&run->arena);
    for (size_t index = 0; index < COUNT_OF(run->earlier); index++)
        buffer_free(&run->earlier[index]);
    json_decref(run->found_late);
    *run = (struct known_run){0};
}

static void put(struct sink *sink, struct step *step)
{
    struct known_stage *stage = (struct known_stage *)sink;

    if (step->type == STEP_OTHER && bytes_is(step_json(step, "type"), STEP_CONTENTS)) {
        take_contents(stage, step);
        return;
    }

    if (step->type == STEP_RUN)
        forget_run(&stage->run);
    if (step->type == STEP_RUN || stage->run.is_watching)
        search_step(stage, step);
    if (step->type == STEP_END && stage->run.secrets.forgot)
        known_admit_forgetting(sink->next, step);

    sink_put(sink->next, step);
}

static void close_stage(struct sink *sink)
{
    struct known_stage *stage = (struct known_stage *)sink;

    forget_run(&stage->run);
    finder_free(stage->finder);
    free(stage->parts.items);
    buffer_free(&stage->scratch);
    free(stage);
}

struct sink *known_stage_new(struct sink *next)
{
    struct known_stage *stage = memory_new(sizeof *stage);

    stage->sink = (struct sink){.put = put, .close = close_stage, .next = next};
    stage->finder = finder_new(&stage->run.secrets, &stage->settings);
    return &stage->sink;
}
