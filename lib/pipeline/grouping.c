#include "pipeline/grouping.h"

#include "base/memory.h"
#include "base/path.h"
#include "input/formats.h"
#include "pipeline/sample.h"
#include "step/servers.h"

/* Files that surely belong together: a run directory's, a set from strace -ff, or just one. */
struct unit {
    struct recording *items;
    size_t count;
    size_t capacity;

    const struct opened_file *first; /* NULL for a run directory with no recording */
    struct bytes path;
    const struct run_part *directory; /* if it is or has joined a run directory */
    bool has_system_log;
    bool has_transcript;
    bool has_whole_machine;
    bool has_halves;
    struct sample sample;

    struct unit *host; /* the unit that it has joined */
    size_t guests;
    struct bytes label;
};

struct grouper {
    struct unit *items;
    size_t count;
    size_t capacity;

    struct grouping *grouping;
    const struct planned_run *run;
    const struct input_options *options;
    struct error *error;
};

#define EACH_UNIT(name, list)                                                                      \
    for (struct unit * (name) = (list)->items; (name) != (list)->items + (list)->count; (name)++)

/* Units */

static bool is_whole_machine(const struct opened_file *file)
{
    return file->recording.format && file->recording.format->whole_machine;
}

static bool is_in_directory(const struct opened_file *file)
{
    return file->part->files.count > 1;
}

static struct bytes set_prefix(const struct opened_file *file)
{
    return (struct bytes){source_name(file->recording.source), file->set_prefix_size};
}

static bool belongs_to(const struct opened_file *file, const struct unit *unit)
{
    if (file->part->manifest || unit->directory)
        return file->part == unit->directory;

    /* Logs of a machine complete each other, as do audit.log and audit.log.1. */
    if (is_whole_machine(file) && unit->has_whole_machine)
        return file->part == unit->first->part ||
               !(is_in_directory(file) || is_in_directory(unit->first));

    return file->set_prefix_size && bytes_equal(set_prefix(file), set_prefix(unit->first));
}

static void add_file(struct grouper *grouper, const struct opened_file *file)
{
    const struct recording *recording = &file->recording;
    size_t index = 0;

    while (index < grouper->count && !belongs_to(file, &grouper->items[index]))
        index++;
    if (index == grouper->count)
        LIST_ADD(grouper,
                 (struct unit){.first = file, .path = bytes_of(source_name(recording->source))});

    struct unit *unit = &grouper->items[index];

    LIST_ADD(unit, *recording);
    if (!recording->format || recording->is_setup || recording->format->is_http_log)
        return;

    unit->has_whole_machine |= is_whole_machine(file);
    *(format_is_system_log(recording->format) ? &unit->has_system_log : &unit->has_transcript) =
        true;
}

static bool is_loose_http_log(const struct opened_file *file)
{
    return file->recording.format && file->recording.format->is_http_log && !file->part->manifest;
}

static void find_units(struct grouper *grouper, const struct opened_file *files, size_t count)
{
    size_t next = 0;

    for (size_t index = 0; index < grouper->run->count; index++) {
        const struct run_part *part = &grouper->run->items[index];

        if (part->manifest)
            LIST_ADD(grouper, (struct unit){.path = bytes_of(part->name), .directory = part});
        for (; next < count && files[next].part == part; next++) {
            if (!is_loose_http_log(&files[next]))
                add_file(grouper, &files[next]);
        }
    }

    /* Nothing in such a log says whose it is, so it goes with the first server. */
    for (size_t index = 0; index < count; index++) {
        if (is_loose_http_log(&files[index]) && grouper->count)
            LIST_ADD(&grouper->items[0], files[index].recording);
        else if (is_loose_http_log(&files[index]))
            add_file(grouper, &files[index]);
    }
}

/* Sampling reads a log twice, so it is done only where a transcript has to be placed. */
static void take_samples(struct grouper *grouper)
{
    bool has_transcript = false;
    bool has_loose_file = false;

    EACH_UNIT (unit, grouper) {
        has_transcript |= unit->has_transcript && !unit->has_system_log;
        has_loose_file |= !unit->directory;
    }

    EACH_UNIT (unit, grouper) {
        if (grouper->count > 1 && has_transcript && has_loose_file && !unit->has_whole_machine)
            sample_take(&unit->sample, unit->items, unit->count);
    }
}

/* Joining */

typedef bool fitting(const struct grouper *grouper, const struct unit *host,
                     const struct unit *guest);

static bool is_loose_transcript(const struct unit *unit)
{
    return unit->has_transcript && !unit->has_system_log && !unit->host;
}

static bool is_other_half(const struct grouper *grouper, const struct unit *host,
                          const struct unit *guest)
{
    (void)grouper;
    return is_loose_transcript(host) && !host->directory && !guest->directory &&
           host->sample.has_requests && !host->sample.has_answers && !guest->sample.has_requests;
}

static bool can_take_transcript(const struct unit *host, const struct unit *guest)
{
    return host->has_system_log && !host->has_transcript && !(host->directory && guest->directory);
}

static bool has_same_calls(const struct grouper *grouper, const struct unit *host,
                           const struct unit *guest)
{
    return can_take_transcript(host, guest) && host->sample.has_requests &&
           (guest->sample.labels.count < 2 || grouper->count == 2) &&
           sample_repeats(&guest->sample, &host->sample);
}

static bool lacks_calls(const struct grouper *grouper, const struct unit *host,
                        const struct unit *guest)
{
    (void)grouper;
    return can_take_transcript(host, guest) && !host->sample.has_requests;
}

/* How much of their paths two units share, in whole words. */
static size_t closeness(const struct unit *first, const struct unit *second)
{
    size_t shared = 0;

    for (size_t size = 0; size < first->path.size && size < second->path.size &&
                          first->path.data[size] == second->path.data[size];
         size++) {
        if (strchr("/.-_", first->path.data[size]))
            shared = size + 1;
    }
    return shared;
}

/* Neither has a closer partner. */
static bool are_closest(const struct grouper *grouper, fitting *fits, const struct unit *host,
                        const struct unit *guest)
{
    size_t own = closeness(host, guest);

    EACH_UNIT (other, grouper) {
        if (fits(grouper, other, guest) && closeness(other, guest) > own)
            return false;
        if ((is_loose_transcript(other) || other->host == host) && fits(grouper, host, other) &&
            closeness(host, other) > own)
            return false;
    }
    return true;
}

static void refuse(const struct grouper *grouper, const struct unit *first,
                   const struct unit *second, const char *problem)
{
    error_set(
        grouper->error,
        "cannot merge %s with %s, since %s; put each server's files in a directory of its own",
        first->path.data, second->path.data, problem);
}

static void join_where(struct grouper *grouper, fitting *fits)
{
    EACH_UNIT (guest, grouper) {
        struct unit *found = NULL;

        if (!is_loose_transcript(guest))
            continue;

        EACH_UNIT (host, grouper) {
            if (!fits(grouper, host, guest) || !are_closest(grouper, fits, host, guest))
                continue;
            if (found)
                refuse(grouper, guest, found, "another log fits it as well");
            found = host;
        }

        guest->host = found;
        if (found && fits == is_other_half)
            found->has_halves = guest->has_halves = true;
        else if (found)
            found->guests += !guest->sample.is_audit_log;

        if (found && guest->directory && found->directory)
            refuse(grouper, guest, found, "that log is another run directory's");
        if (found && guest->directory)
            found->directory = guest->directory;
    }
}

static struct unit *root_of(struct unit *unit)
{
    while (unit->host)
        unit = unit->host;
    return unit;
}

/* Whether it needs an assembly of its own. Other transcripts share one. An empty log is a server.
 */
static bool stands_apart(const struct unit *unit)
{
    return !unit->host && (unit->directory || !unit->has_transcript);
}

/* Labels */

static struct bytes stem_of(struct bytes path)
{
    struct bytes name = path_name(path);

    return bytes_cut(&name, '.');
}

enum label_source {
    BY_STEM,
    BY_DIRECTORY,
    BY_PATH,
};

static struct bytes name_by(const struct unit *unit, enum label_source naming)
{
    const struct run_part *part = unit->directory ? unit->directory : unit->first->part;
    struct bytes path = unit->directory ? bytes_of(part->name) : unit->path;

    if (naming != BY_STEM)
        return naming == BY_DIRECTORY ? path_name(path_parent(path)) : path;
    if (part->operand)
        return path_name(bytes_of(part->operand));

    return unit->directory || part->files.count > 1 ? path_name(bytes_of(part->name))
                                                    : stem_of(path);
}

static bool is_distinct(const struct grouper *grouper, const struct unit *unit,
                        enum label_source naming)
{
    struct bytes name = name_by(unit, naming);

    EACH_UNIT (other, grouper) {
        if (other != unit && other->label.data && bytes_equal(name_by(other, naming), name))
            return false;
    }
    return name.size && !bytes_starts(name, ".") && !bytes_is(name, "server");
}

static void choose_label(struct grouper *grouper, struct unit *unit, struct table *taken)
{
    enum label_source naming = BY_STEM;

    while (naming < BY_PATH &&
           (!is_distinct(grouper, unit, naming) || table_find(taken, name_by(unit, naming))))
        naming++;

    struct bytes name = name_by(unit, naming);

    unit->label = name;
    for (size_t copy = 2; table_find(taken, unit->label); copy++)
        unit->label = arena_printf(&grouper->grouping->arena, "%.*s#%zu", BYTES_PRINTF(name), copy);
    table_put(taken, unit->label);
}

static bool is_conversation(const struct unit *unit)
{
    return unit->has_transcript && !unit->sample.is_audit_log &&
           (unit->sample.has_requests || unit->directory);
}

/* Two logs that give one label are of one server, as when a log is rotated, unless they say not. */
static struct bytes replaced_label(const struct grouper *grouper, const struct unit *unit)
{
    if (unit->sample.labels.count != 1)
        return BYTES("server");

    struct bytes own = unit->sample.labels.oldest->key;

    EACH_UNIT (other, grouper) {
        if (table_find(&other->sample.labels, own) &&
            !samples_share_server(&unit->sample, &other->sample))
            return arena_copy(&grouper->grouping->arena, own);
    }
    return BYTES("server");
}

static void give_labels(struct grouper *grouper, bool is_merged)
{
    struct table taken = {0};
    size_t conversations = 0;

    EACH_UNIT (unit, grouper)
        conversations += is_conversation(unit);

    /* An empty label marks those that need one. Files name servers only if there are several. */
    EACH_UNIT (unit, grouper) {
        bool keeps_own = !is_merged || !stands_apart(root_of(unit));

        if (keeps_own ? is_conversation(unit) && (is_merged || conversations > 1) : !unit->host)
            unit->label = BYTES("");

        TABLE_EACH (entry, &unit->sample.labels) {
            if (keeps_own)
                table_put(&taken, entry->key);
        }
    }

    EACH_UNIT (unit, grouper) {
        if (unit->label.data)
            choose_label(grouper, unit, &taken);
    }
    table_free(&taken, NULL);
}

/* Assemblies */

/* These options are for the log that needs them, and would only harm a complete one beside it. */
static const struct input_options *options_for(struct grouper *grouper, const struct unit *root)
{
    struct input_options *options = arena_take(&grouper->grouping->arena, sizeof *options);

    *options = *grouper->options;
    EACH_UNIT (other, grouper) {
        if (other->has_whole_machine && !(root && root->has_whole_machine)) {
            options->pid = 0;
            options->exe = NULL;
        }
        if (other->guests && !(root && root->guests))
            options->clock_offset = NULL;
    }
    return options;
}

static void add_recordings(struct grouper *grouper, struct assembly *assembly,
                           struct recording *recordings, const struct unit *unit)
{
    const struct unit *named =
        unit->has_halves && unit->host && !unit->label.data ? unit->host : unit;

    for (size_t index = 0; index < unit->count; index++) {
        struct recording *recording = &recordings[assembly->count++];

        *recording = unit->items[index];
        recording->label = assembly->server.data ? assembly->server : named->label;
        recording->replaced_label = replaced_label(grouper, unit);
    }
}

/* `root` is a unit that stands apart, or NULL for the transcripts that joined none. */
static void add_assembly(struct grouper *grouper, const struct unit *root, size_t file_count,
                         bool is_merged)
{
    struct recording *recordings =
        arena_take(&grouper->grouping->arena, (file_count + 1) * sizeof *recordings);
    json_t *facts = json_object();
    struct assembly assembly = {
        .name = grouper->run->items[0].name,
        .recordings = recordings,
        .options = options_for(grouper, root),
        .facts = facts,
        .server = root && is_merged ? root->label : BYTES_ABSENT,
    };

    if (root && root->directory) {
        assembly.directory = root->directory->name;
        json_object_set(facts, "manifest", root->directory->manifest);
    }

    EACH_UNIT (unit, grouper) {
        if (root ? root_of(unit) != root : stands_apart(root_of(unit)))
            continue;

        add_recordings(grouper, &assembly, recordings, unit);
        if (unit->has_halves && unit->items->format == &jsonrpc_format)
            json_object_set_new(facts, "unordered", json_true());
        if (assembly.server.data && unit != root &&
            (root->guests > 1 || unit->sample.labels.count > 1))
            refuse(grouper, root, unit, "that log would be shared between servers");
    }
    LIST_ADD(grouper->grouping, assembly);
}

static void add_assemblies(struct grouper *grouper, size_t file_count)
{
    size_t apart = 0;
    bool has_others = false;

    EACH_UNIT (unit, grouper) {
        apart += stands_apart(unit);
        has_others |= !stands_apart(root_of(unit));
    }

    give_labels(grouper, apart + has_others > 1);
    EACH_UNIT (unit, grouper) {
        if (stands_apart(unit))
            add_assembly(grouper, unit, file_count, apart + has_others > 1);
    }
    if (has_others)
        add_assembly(grouper, NULL, file_count, apart > 0);
}

bool grouping_make(struct grouping *grouping, const struct planned_run *run,
                   const struct opened_file *files, size_t count,
                   const struct input_options *options, struct error *error)
{
    struct grouper grouper = {.grouping = grouping, .run = run, .options = options, .error = error};

    find_units(&grouper, files, count);
    if (grouper.count > MERGED_SERVER_LIMIT)
        error_set(error, "cannot merge more than %d recordings", MERGED_SERVER_LIMIT);

    if (!error_is_set(error)) {
        take_samples(&grouper);
        join_where(&grouper, is_other_half);
        join_where(&grouper, has_same_calls);
        join_where(&grouper, lacks_calls);
        add_assemblies(&grouper, count);
    }

    EACH_UNIT (unit, &grouper) {
        sample_free(&unit->sample);
        free(unit->items);
    }
    free(grouper.items);
    return !error_is_set(error);
}

void grouping_free(struct grouping *grouping)
{
    for (size_t index = 0; index < grouping->count; index++)
        json_decref((json_t *)grouping->items[index].facts);

    free(grouping->items);
    arena_free(&grouping->arena);
}
