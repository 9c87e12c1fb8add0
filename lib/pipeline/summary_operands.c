#include "pipeline/summary_operands.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "pipeline/other_files.h"

enum {
    HEAD_SIZE = 256,
    DEPTH_LIMIT = 8,
};

static const char *path_in(struct arena *arena, const char *directory, const char *name)
{
    return arena_printf(arena, "%s/%s", directory, name).data;
}

/* mcpsift's documents have their mark as their first key. */
static bool has_mark(const char *path, const char *mark)
{
    FILE *file = file_is_regular(path) ? fopen(path, "rb") : NULL;
    char head[HEAD_SIZE];

    if (!file)
        return false;

    struct bytes rest = {head, fread(head, 1, sizeof head, file)};

    fclose(file);
    bytes_cut(&rest, '"');
    return bytes_is(bytes_cut(&rest, '"'), mark);
}

static bool holds_marked(const char *directory, const char *name, const char *mark)
{
    struct arena arena = {0};
    bool holds = has_mark(path_in(&arena, directory, name), mark);

    arena_free(&arena);
    return holds;
}

/* A report whose keys were sorted begins with its calls. */
static bool is_report(const char *path)
{
    return has_mark(path, "mcpsift_report") || has_mark(path, "calls");
}

static bool is_run(const char *path)
{
    return holds_marked(path, "manifest.json", "mcpsift_run");
}

/* A report that could not be made leaves an empty file, and its row must not be missing. */
static bool is_empty_json(const char *path)
{
    struct stat status;

    return bytes_is(path_extension(bytes_of(path)), "json") && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode) && status.st_size == 0 && !file_is_same(path, "/dev/stdout");
}

static enum audit_form form_of(const char *path)
{
    /* A pipe cannot be looked at twice, and reports are what is piped in. */
    if (!file_is_directory(path))
        return !file_is_regular(path) || is_empty_json(path) || is_report(path) ? AUDIT_REPORTS
                                                                                : AUDIT_RECORDINGS;

    if (holds_marked(path, "bundle.json", "mcpsift_bundle"))
        return AUDIT_BUNDLE;
    return holds_marked(path, AUDIT_FAILURE_FILE, AUDIT_FAILURE_MARK) ? AUDIT_FAILURE
                                                                      : AUDIT_RECORDINGS;
}

static bool is_recording(const char *path)
{
    struct error unreadable = {0};
    struct source *source = source_open(path, false, &unreadable);

    if (!source)
        return file_is_named_as_recording(path);

    struct sniffed sniffed = sniff_source(source, NULL, &unreadable);
    bool is_known = sniffed.kind == FILE_RECORDING || sniffed.kind == FILE_STEPS;
    bool answer =
        (is_known || file_is_named_as_recording(path)) && !file_is_harmless(source, &sniffed);

    source_close(source);
    return answer;
}

/* False if the directory has recordings of its own, which make it one audit. */
static bool list_members(struct arena *arena, const char *directory, struct words *members)
{
    struct words names = {0};
    struct error unreadable = {0};
    bool holds_audits = !is_run(directory) && file_list(directory, arena, &names, &unreadable);

    for (size_t index = 0; holds_audits && index < names.count; index++) {
        const char *path = path_in(arena, directory, names.items[index]);

        if (names.items[index][0] == '.' || !(file_is_directory(path) || file_is_regular(path)))
            continue;

        if (file_is_directory(path) ? !is_run(path) : form_of(path) == AUDIT_REPORTS)
            words_add(members, path);
        else
            holds_audits = !file_is_directory(path) && !is_recording(path);
    }

    free(names.items);
    return holds_audits && members->count;
}

static void add_at_depth(struct audit_operands *operands, const char *path, int depth)
{
    enum audit_form form = form_of(path);
    struct words members = {0};

    if (form == AUDIT_RECORDINGS && depth < DEPTH_LIMIT &&
        list_members(&operands->arena, path, &members)) {
        for (size_t index = 0; index < members.count; index++)
            add_at_depth(operands, members.items[index], depth + 1);
    } else {
        LIST_ADD(operands, (struct audit_operand){path, form});
    }
    free(members.items);
}

void audit_operands_add(struct audit_operands *operands, const char *path)
{
    struct bytes trimmed = bytes_of(path);

    while (trimmed.size > 1 && bytes_ends(trimmed, "/"))
        trimmed.size--;
    add_at_depth(operands, arena_copy(&operands->arena, trimmed).data, 0);
}

struct bytes audit_operands_name(struct audit_operands *operands, const char *path)
{
    struct bytes name = path_name(bytes_of(path));
    struct bytes parent = path_name(path_parent(bytes_of(path)));

    if (bytes_is(name, "report.json") && !bytes_has_only(parent, "./"))
        name = parent;
    else if (bytes_ends(name, ".json") && !bytes_is(name, ".json"))
        name.size -= strlen(".json");

    struct table_entry *first = table_put(&operands->names, name);
    struct table_entry *entry = first;

    while (entry->value) {
        first->value = (void *)((uintptr_t)first->value + 1);
        entry = table_put(&operands->names, arena_printf(&operands->arena, "%.*s-%zu",
                                                         BYTES_PRINTF(name), (size_t)first->value));
    }

    entry->value = (void *)1;
    return entry->key;
}

void audit_operands_free(struct audit_operands *operands)
{
    free(operands->items);
    table_free(&operands->names, NULL);
    arena_free(&operands->arena);
}
