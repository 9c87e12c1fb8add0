#include "pipeline/plan.h"

#include <sys/stat.h>
#include <unistd.h>

#include "assemble/assemble.h"
#include "base/file.h"
#include "base/memory.h"
#include "pipeline/other_files.h"
#include "json/document.h"

enum {
    DIRECTORY_DEPTH_LIMIT = 8,
    MANIFEST_VERSION = 1,
};

struct planner {
    struct run_plan *plan;
    const struct input_options *options;
    struct error *error;
    bool is_right;

    /* What the current operand holds besides runs. */
    json_t *skipped;
    json_t *unread;
    struct words bundles;
};

/* What one directory holds. */
struct directory_contents {
    struct words recordings;
    struct words directories;
    struct words unknown; /* they matter only if recordings have names like theirs */

    size_t system_logs; /* a set from strace -ff counts as one */
    size_t transcripts;
    size_t set_members;
    size_t request_halves;
    size_t reply_halves;
    struct bytes set_prefix;
};

static struct run_part *add_run(struct planner *planner, const char *name)
{
    struct planned_run run = {.is_right = planner->is_right};

    LIST_ADD(&run, (struct run_part){.name = name});
    LIST_ADD(planner->plan, run);
    return run.items;
}

static const char *path_in(struct planner *planner, const char *directory, const char *name)
{
    const char *slash = bytes_ends(bytes_of(directory), "/") ? "" : "/";

    return arena_printf(&planner->plan->arena, "%s%s%s", directory, slash, name).data;
}

static void skip(struct planner *planner, const char *path)
{
    json_array_append_new(planner->skipped, tree_string(bytes_of(path)));
}

static void leave_unread(struct planner *planner, const char *path, const char *reason)
{
    json_array_append_new(
        planner->unread,
        json_pack("{s:o, s:s}", "name", tree_string(bytes_of(path)), "reason", reason));
}

/* Run directories */

static bool add_listed_files(struct planner *planner, struct run_part *run,
                             const struct document *manifest, const char *role)
{
    TREE_EACH (file, json_object_get(document_root(manifest), "files")) {
        struct bytes name = tree_get_text(file, "name");

        if (!bytes_is(tree_get_text(file, "role"), role))
            continue;

        /* A stranger's directory must not make us read, or hash, files outside it. */
        const char *path = path_in(planner, run->name, name.size ? name.data : ".");
        struct stat status;

        if (bytes_contains(name, "/") || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
            return document_fail(manifest, file, "name", planner->error,
                                 "the %s is not a plain file in this directory", role);
        words_add(&run->files, path);
    }
    return true;
}

static void add_run_directory(struct planner *planner, const char *directory,
                              const struct document *manifest)
{
    json_t *root = document_root(manifest);
    struct run_part *run = add_run(planner, directory);

    run->manifest = json_incref(root);

    if (json_integer_value(json_object_get(root, "mcpsift_run")) > MANIFEST_VERSION)
        document_fail(manifest, root, "mcpsift_run", planner->error,
                      "this run needs a newer mcpsift");

    if (!planner->options->server_only)
        add_listed_files(planner, run, manifest, "setup");
    run->setup_count = run->files.count;
    add_listed_files(planner, run, manifest, "transcript");
    add_listed_files(planner, run, manifest, "trace");
    if (!planner->options->server_only)
        add_listed_files(planner, run, manifest, "http");
}

/* Other programs use the same names for their files, so one of ours is known by a key. */
static bool read_if_ours(struct planner *planner, const char *path, const char *key,
                         struct buffer *text)
{
    return file_is_regular(path) && file_read(path, WIRE_SIZE_LIMIT, text, planner->error) &&
           bytes_contains(buffer_bytes(text), key);
}

/* False if the directory has no manifest of ours. */
static bool try_manifest(struct planner *planner, const char *directory)
{
    const char *path = path_in(planner, directory, "manifest.json");
    struct buffer text = {0};
    bool is_ours = read_if_ours(planner, path, "\"mcpsift_run\"", &text);
    struct document *manifest =
        is_ours ? document_parse(path, buffer_bytes(&text), planner->error) : NULL;

    if (manifest)
        add_run_directory(planner, directory, manifest);

    /* Without it, the run would be judged with no context and no word of how it ended. */
    if (!is_ours && file_is_regular(path) && !bytes_ends(bytes_trim(buffer_bytes(&text)), "}") &&
        !bytes_ends(bytes_trim(buffer_bytes(&text)), "]"))
        leave_unread(planner, path, "it is empty or damaged");

    document_free(manifest);
    buffer_free(&text);
    return is_ours;
}

static bool try_bundle(struct planner *planner, const char *directory)
{
    struct buffer text = {0};
    bool is_bundle = read_if_ours(planner, path_in(planner, directory, "bundle.json"),
                                  "\"mcpsift_bundle\"", &text);

    if (is_bundle)
        words_add(&planner->bundles, directory);

    buffer_free(&text);
    return is_bundle;
}

/* Other directories */

static void count_recording(struct directory_contents *survey, const char *path,
                            const struct sniffed *sniffed)
{
    struct bytes prefix = {path, sniffed->set_prefix_size};

    if (!format_is_system_log(sniffed->format)) {
        survey->transcripts++;
        survey->request_halves += sniffed->has_requests && !sniffed->has_replies;
        survey->reply_halves += sniffed->has_replies && !sniffed->has_requests;
        return;
    }

    if (!prefix.size || !bytes_equal(prefix, survey->set_prefix))
        survey->system_logs++;
    survey->set_members += prefix.size > 0;
    survey->set_prefix = prefix;
}

static void survey_unknown(struct planner *planner, struct directory_contents *survey,
                           struct source *source, bool is_empty)
{
    const char *path = source_name(source);
    const char *damage = is_empty ? source_finish(source).damage : NULL;

    if (damage)
        leave_unread(planner, path, damage);
    else if (!file_is_named_as_recording(path))
        words_add(&survey->unknown, path);
    else if (is_empty)
        words_add(&survey->recordings, path);
    else
        leave_unread(planner, path, "it is damaged, or in no format that mcpsift knows");
}

static void survey_file(struct planner *planner, struct directory_contents *survey,
                        const char *path)
{
    struct source *source = source_open(path, false, planner->error);

    if (!source)
        return;

    struct sniffed sniffed = sniff_source(source, planner->options->from, planner->error);
    const char *packing = file_packing(source);

    if (file_is_harmless(source, &sniffed)) {
        skip(planner, path);
    } else if (packing) {
        leave_unread(planner, path, packing);
    } else if (sniffed.kind == FILE_UNKNOWN || sniffed.kind == FILE_EMPTY) {
        survey_unknown(planner, survey, source, sniffed.kind == FILE_EMPTY);
    } else {
        if (sniffed.kind == FILE_RECORDING)
            count_recording(survey, path, &sniffed);
        words_add(&survey->recordings, path);
    }
    source_close(source);
}

/* What an audit played is in each of its runs too. */
static bool is_task_of_audit(struct planner *planner, const char *directory, const char *name)
{
    return (strcmp(name, "task.json") == 0 || strcmp(name, "varied-task.json") == 0) &&
           file_is_regular(path_in(planner, directory, "run1/manifest.json"));
}

/* As in `mcpsift steps runs >runs/all.jsonl`. */
static bool is_standard_output(const char *path)
{
    struct stat file;
    struct stat output;

    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
           file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

static void survey_directory(struct planner *planner, struct directory_contents *survey,
                             const char *directory)
{
    struct words names = {0};

    file_list(directory, &planner->plan->arena, &names, planner->error);

    for (size_t index = 0; index < names.count && !error_is_set(planner->error); index++) {
        const char *path = path_in(planner, directory, names.items[index]);

        if (names.items[index][0] == '.' || is_standard_output(path) ||
            is_task_of_audit(planner, directory, names.items[index]))
            continue;

        if (file_is_directory(path))
            words_add(&survey->directories, path);
        else if (file_is_regular(path))
            survey_file(planner, survey, path);
        else if (file_is_named_as_recording(path))
            leave_unread(planner, path, "it is a broken link, or no plain file");
        else
            words_add(&survey->unknown, path);
    }
    free(names.items);
}

static bool is_one_run(const struct directory_contents *survey)
{
    if (survey->system_logs)
        return survey->system_logs == 1 && (survey->transcripts || survey->set_members > 1);
    return survey->transcripts == 2 && survey->request_halves == 1 && survey->reply_halves == 1;
}

static void add_recordings(struct planner *planner, const struct directory_contents *survey,
                           const char *directory)
{
    struct run_part *together = is_one_run(survey) ? add_run(planner, directory) : NULL;

    for (size_t index = 0; index < survey->recordings.count; index++) {
        const char *path = survey->recordings.items[index];

        words_add(&(together ? together : add_run(planner, path))->files, path);
    }
}

static bool is_in_series(const char *path, const struct words *runs)
{
    for (size_t index = 0; index < runs->count; index++) {
        if (files_are_of_one_series(path, runs->items[index]))
            return true;
    }
    return false;
}

static bool is_empty_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && !status.st_size;
}

/* Beside run1.log and run2.log, run3.log is a run whatever it holds. */
static void settle_unknown(struct planner *planner, const struct directory_contents *survey)
{
    for (size_t index = 0; index < survey->unknown.count; index++) {
        const char *path = survey->unknown.items[index];

        /* A thread that made no traced call leaves an empty file in a set. */
        if (is_in_series(path, &survey->recordings) &&
            !(survey->set_members && is_empty_file(path)))
            leave_unread(planner, path, "it is named like the runs beside it, and is no recording");
        else if (!is_empty_file(path) && !file_is_directory(path))
            skip(planner, path);
    }
}

static size_t count_found(const struct planner *planner)
{
    return planner->plan->count + planner->bundles.count + json_array_size(planner->unread);
}

static void add_directory(struct planner *planner, const char *directory, int depth)
{
    struct directory_contents survey = {0};

    if (depth > DIRECTORY_DEPTH_LIMIT)
        error_set(planner->error, "%s: directories nest more than %d deep", directory,
                  DIRECTORY_DEPTH_LIMIT);
    else if (!try_manifest(planner, directory) && !try_bundle(planner, directory))
        survey_directory(planner, &survey, directory);

    add_recordings(planner, &survey, directory);

    for (size_t index = 0; index < survey.directories.count && !error_is_set(planner->error);
         index++) {
        size_t before = count_found(planner);

        add_directory(planner, survey.directories.items[index], depth + 1);
        words_add(count_found(planner) > before ? &survey.recordings : &survey.unknown,
                  survey.directories.items[index]);
    }
    settle_unknown(planner, &survey);

    free(survey.recordings.items);
    free(survey.directories.items);
    free(survey.unknown.items);
}

/* Operands */

/* A bundle beside runs is a copy of them. Without any, it is all that the user can mean. */
static void settle_bundles(struct planner *planner, bool has_runs)
{
    for (size_t index = 0; index < planner->bundles.count; index++) {
        const char *steps = path_in(planner, planner->bundles.items[index], "steps.jsonl");

        if (has_runs)
            skip(planner, planner->bundles.items[index]);
        else
            words_add(&add_run(planner, steps)->files, steps);
    }
    planner->bundles.count = 0;
}

/* Appends the elements of `from`, which may be NULL, and leaves it empty. */
static void move_elements(json_t **to, json_t *from)
{
    if (!json_array_size(from))
        return;

    *to = *to ? *to : json_array();
    json_array_extend(*to, from);
    json_array_clear(from);
}

static void add_operand(struct planner *planner, const char *operand)
{
    struct run_plan *plan = planner->plan;
    size_t first = plan->count;

    if (strcmp(operand, "-") == 0 || !file_is_directory(operand)) {
        words_add(&add_run(planner, operand)->files, operand);
        return;
    }

    struct bytes name = bytes_of(operand);

    while (name.size > 1 && bytes_ends(name, "/"))
        name.size--;

    name = arena_copy(&plan->arena, name);
    add_directory(planner, name.data, 0);
    settle_bundles(planner, plan->count > first);
    if (plan->count == first + 1)
        plan->items[first].items->operand = name.data;

    const json_t *unread = json_array_get(planner->unread, 0);

    if (plan->count > first) {
        move_elements(&plan->items[first].skipped, planner->skipped);
        move_elements(&plan->items[first].unread, planner->unread);
    } else if (unread) {
        error_set(planner->error, "%s: cannot be read, since %s",
                  tree_get_text(unread, "name").data, tree_get_text(unread, "reason").data);
    } else {
        error_set(planner->error, "%s: no recording in this directory", operand);
    }
}

static void run_free(struct planned_run *run)
{
    for (size_t index = 0; index < run->count; index++) {
        free(run->items[index].files.items);
        json_decref(run->items[index].manifest);
    }

    free(run->items);
    json_decref(run->merged);
    json_decref(run->skipped);
    json_decref(run->unread);
}

/* Makes one run of those from `first` on. */
static void merge_runs(struct run_plan *plan, size_t first, const char *const *operands,
                       size_t count)
{
    struct planned_run *merged = &plan->items[first];

    for (size_t index = first + 1; index < plan->count; index++) {
        struct planned_run *run = &plan->items[index];

        LIST_ADD(merged, run->items[0]);
        run->count = 0;
        move_elements(&merged->skipped, run->skipped);
        move_elements(&merged->unread, run->unread);
        run_free(run);
    }
    plan->count = first + 1;

    merged->merged = json_array();
    for (size_t index = 0; index < count; index++)
        json_array_append_new(merged->merged, tree_string(bytes_of(operands[index])));
}

static void add_side(struct planner *planner, const char *const *operands, size_t count)
{
    size_t first = planner->plan->count;

    for (size_t index = 0; index < count && !error_is_set(planner->error); index++)
        add_operand(planner, operands[index]);
    if (planner->options->merge && planner->plan->count > first + 1)
        merge_runs(planner->plan, first, operands, count);
}

bool plan_make(struct run_plan *plan, const struct input_options *options,
               const struct words *operands, struct error *error)
{
    struct planner planner = {plan, options, error, .skipped = json_array(),
                              .unread = json_array()};
    size_t count = operands ? operands->count : 0;
    size_t split = options->right_from && options->right_from < count ? options->right_from : count;

    if (count) {
        add_side(&planner, operands->items, split);
        planner.is_right = true;
        add_side(&planner, operands->items + split, count - split);
    } else {
        add_operand(&planner, "-");
    }

    json_decref(planner.skipped);
    json_decref(planner.unread);
    free(planner.bundles.items);
    return !error_is_set(error);
}

void plan_free(struct run_plan *plan)
{
    for (size_t index = 0; index < plan->count; index++)
        run_free(&plan->items[index]);

    free(plan->items);
    arena_free(&plan->arena);
}
