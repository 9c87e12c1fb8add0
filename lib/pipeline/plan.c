#include "pipeline/plan.h"

#include <sys/stat.h>

#include "assemble/assemble.h"
#include "base/file.h"
#include "base/memory.h"
#include "pipeline/sniff.h"
#include "json/document.h"

enum {
    DIRECTORY_DEPTH_LIMIT = 8,
    MANIFEST_VERSION = 1,
};

struct planner {
    struct plan *plan;
    const struct input_options *options;
    struct error *error;
    bool is_right;
};

/* What one directory holds. */
struct survey {
    struct words recordings;
    struct words directories;
    json_t *skipped;

    size_t system_logs; /* a set from strace -ff counts as one */
    size_t transcripts;
    size_t set_members;
    size_t request_halves;
    size_t reply_halves;
    struct bytes set_prefix;
};

static struct planned_run *add_run(struct planner *planner, const char *name)
{
    struct plan *plan = planner->plan;
    struct planned_run run = {.name = name, .facts = json_object(), .is_right = planner->is_right};

    LIST_ADD(plan, run);
    return &plan->items[plan->count - 1];
}

static const char *path_in(struct planner *planner, const char *directory, const char *name)
{
    const char *slash = bytes_ends(bytes_of(directory), "/") ? "" : "/";

    return arena_printf(&planner->plan->arena, "%s%s%s", directory, slash, name).data;
}

/* Run directories */

static bool add_listed_files(struct planner *planner, struct planned_run *run,
                             const struct document *manifest, const char *role)
{
    size_t index;
    json_t *file;

    json_array_foreach (json_object_get(document_root(manifest), "files"), index, file) {
        struct bytes name = tree_get_text(file, "name");

        if (!bytes_is(tree_get_text(file, "role"), role))
            continue;

        /* A stranger's directory must not make us read, or hash, files outside it. */
        const char *path = path_in(planner, run->directory, name.size ? name.data : ".");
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
    struct planned_run *run = add_run(planner, directory);

    run->directory = directory;
    json_object_set(run->facts, "manifest", root);

    if (json_integer_value(json_object_get(root, "mcpsift_run")) > MANIFEST_VERSION)
        document_fail(manifest, root, "mcpsift_run", planner->error,
                      "this run needs a newer mcpsift");

    add_listed_files(planner, run, manifest, "setup");
    run->setup_count = run->files.count;
    add_listed_files(planner, run, manifest, "transcript");
    add_listed_files(planner, run, manifest, "trace");
}

/* False if the directory has no manifest of ours. Other programs use that name too. */
static bool try_manifest(struct planner *planner, const char *directory)
{
    const char *path = path_in(planner, directory, "manifest.json");
    struct buffer text = {0};
    bool is_ours = file_is_regular(path) &&
                   file_read(path, WIRE_SIZE_LIMIT, &text, planner->error) &&
                   bytes_contains(buffer_bytes(&text), "\"mcpsift_run\"");
    struct document *manifest =
        is_ours ? document_parse(path, buffer_bytes(&text), planner->error) : NULL;

    if (manifest)
        add_run_directory(planner, directory, manifest);

    document_free(manifest);
    buffer_free(&text);
    return is_ours;
}

/* Other directories */

static void count_recording(struct survey *survey, const char *path, const struct sniffed *sniffed)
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

/* An empty run2.strace is a capture that failed. An empty stderr.txt is nothing. */
static bool is_named_as_recording(const char *path)
{
    return bytes_ends(bytes_of(path), ".strace") || bytes_ends(bytes_of(path), ".jsonl");
}

static void survey_file(struct planner *planner, struct survey *survey, const char *path)
{
    struct source *source = source_open(path, false, planner->error);

    if (!source)
        return;

    struct sniffed sniffed = sniff_source(source, planner->options->from, planner->error);

    if (sniffed.kind == FILE_RECORDING)
        count_recording(survey, path, &sniffed);

    if (sniffed.kind == FILE_UNKNOWN)
        json_array_append_new(survey->skipped, tree_string(bytes_of(path)));
    else if (sniffed.kind != FILE_EMPTY || is_named_as_recording(path))
        words_add(&survey->recordings, path);
    source_close(source);
}

static void survey_directory(struct planner *planner, struct survey *survey, const char *directory)
{
    struct words names = {0};

    file_list(directory, &planner->plan->arena, &names, planner->error);

    for (size_t index = 0; index < names.count && !error_is_set(planner->error); index++) {
        const char *path = path_in(planner, directory, names.items[index]);

        if (names.items[index][0] == '.')
            continue;

        if (file_is_directory(path))
            words_add(&survey->directories, path);
        else if (file_is_regular(path))
            survey_file(planner, survey, path);
    }
    free(names.items);
}

static bool is_one_run(const struct survey *survey)
{
    if (survey->system_logs)
        return survey->system_logs == 1 && (survey->transcripts || survey->set_members > 1);
    return survey->transcripts == 2 && survey->request_halves == 1 && survey->reply_halves == 1;
}

static void add_directory(struct planner *planner, const char *directory, int depth)
{
    struct survey survey = {.skipped = json_array()};
    size_t first = planner->plan->count;

    if (depth > DIRECTORY_DEPTH_LIMIT)
        error_set(planner->error, "%s: directories nest more than %d deep", directory,
                  DIRECTORY_DEPTH_LIMIT);
    else if (!try_manifest(planner, directory))
        survey_directory(planner, &survey, directory);

    bool together = is_one_run(&survey);

    for (size_t index = 0; index < survey.recordings.count; index++) {
        const char *path = survey.recordings.items[index];

        if (!together || index == 0)
            add_run(planner, together ? directory : path);
        words_add(&planner->plan->items[planner->plan->count - 1].files, path);
    }

    if (survey.recordings.count && json_array_size(survey.skipped))
        json_object_set(planner->plan->items[first].facts, "skipped", survey.skipped);

    for (size_t index = 0; index < survey.directories.count && !error_is_set(planner->error);
         index++)
        add_directory(planner, survey.directories.items[index], depth + 1);

    free(survey.recordings.items);
    free(survey.directories.items);
    json_decref(survey.skipped);
}

/* Operands */

static void add_operand(struct planner *planner, const char *operand)
{
    size_t before = planner->plan->count;

    if (strcmp(operand, "-") == 0 || !file_is_directory(operand)) {
        words_add(&add_run(planner, operand)->files, operand);
        return;
    }

    struct bytes name = bytes_of(operand);

    while (name.size > 1 && bytes_ends(name, "/"))
        name.size--;

    add_directory(planner, arena_copy(&planner->plan->arena, name).data, 0);
    if (planner->plan->count == before)
        error_set(planner->error, "%s: no recording in this directory", operand);
}

static void run_free(struct planned_run *run)
{
    free(run->files.items);
    json_decref(run->facts);
    *run = (struct planned_run){0};
}

/* Makes one run of those from `first` on. */
static void merge_runs(struct plan *plan, size_t first)
{
    for (size_t index = first + 1; index < plan->count; index++) {
        struct planned_run *run = &plan->items[index];

        for (size_t file = run->setup_count; file < run->files.count; file++)
            words_add(&plan->items[first].files, run->files.items[file]);
        run_free(run);
    }

    if (plan->count > first)
        plan->count = first + 1;
}

static void add_side(struct planner *planner, const char *const *operands, size_t count)
{
    size_t first = planner->plan->count;

    for (size_t index = 0; index < count && !error_is_set(planner->error); index++)
        add_operand(planner, operands[index]);
    if (planner->options->merge)
        merge_runs(planner->plan, first);
}

bool plan_make(struct plan *plan, const struct input_options *options, const struct words *operands,
               struct error *error)
{
    struct planner planner = {plan, options, error, false};
    size_t split = options->right_from;

    if (!operands || !operands->count) {
        add_operand(&planner, "-");
        return true;
    }

    if (!split || split > operands->count)
        split = operands->count;

    add_side(&planner, operands->items, split);
    planner.is_right = true;
    add_side(&planner, operands->items + split, operands->count - split);
    return !error_is_set(error);
}

void plan_free(struct plan *plan)
{
    for (size_t index = 0; index < plan->count; index++)
        run_free(&plan->items[index]);

    free(plan->items);
    arena_free(&plan->arena);
}
