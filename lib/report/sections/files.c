/* The files outside the project, by folder. Caches and the server's own code are only counted. */
#include "base/path.h"
#include "report/review/review.h"
#include "report/sections.h"

enum {
    TOOLS_SHOWN = 2,
};

static const char *access_name(const struct compared *effect)
{
    if (effect->op == OP_PROBE)
        return "checked";
    if (!effect->ok)
        return "tried";
    return operation_changes_files(effect->op) ? "changed" : "read";
}

/* A row is for one folder, one kind of access and one verdict. */
static void take_file(struct builder *builder, json_t *rows, const struct compared *effect,
                      const json_t *tree)
{
    struct bytes target = tree_get_text(tree, "target");
    struct bytes folder = review_folder_of(target);
    const char *access = access_name(effect);
    bool for_review = effect->verdict == VERDICT_REVIEW && !json_object_get(tree, "accepted");

    say(&builder->text, "{} {} {}", access, for_review ? "review" : "pass",
        review_folder_is_broad(folder) ? target : folder);

    json_t *row = json_object_get(rows, buffer_string(&builder->text));

    if (!row) {
        row = json_pack("{s:s, s:b, s:{}, s:{}}", "access", access, "review", for_review, "paths",
                        "tools");
        tree_set_text(row, "reason", tree_get_text(tree, "reason"));
        tree_set_text(row, "at", tree_get_text(tree, "at"));
        json_object_set_new_nocheck(rows, buffer_string(&builder->text), row);
    }

    buffer_clear(&builder->text);
    set_add(json_object_get(row, "paths"), target);
    if (effect->call)
        set_add(json_object_get(row, "tools"), compared_call_label(effect->call));
}

static bool is_outside(const struct compared *effect)
{
    return operation_meanings[effect->op].aspect == ASPECT_FILE && !effect->fold.data &&
           effect->name.size && !path_is_within(effect->name, BYTES("$PROJECT"));
}

static void add_summary(struct builder *builder, json_t *files, size_t cached)
{
    if (builder->coverage.of[ASPECT_FILE] == EXTENT_NONE)
        say_as(files, "summary", "What it did to files could not have been seen.");
    else if (comparison_passed_other_limit(builder->comparison))
        say_as(files, "summary",
               "There were more effects than this report lists, so this is not all.");
    else
        say_as(files, "summary",
               "Outside the project, nothing{} was seen but its own code, runtime and settings{, "
               "and % in caches and temporary folders}.",
               report_size(files, "outside") ? " else" : "",
               cached ? counted(cached, "path") : NOTHING);
}

static void build_files(struct builder *builder)
{
    const struct compared_list *effects = &builder->comparison->effects;
    json_t *files = json_object_get(builder->report, "files");
    json_t *rows = json_object();
    json_t *cached = json_object();

    for (size_t index = 0; index < effects->count; index++) {
        const struct compared *effect = effects->items[index];

        if (!is_outside(effect))
            continue;

        json_t *tree = builder->effects[index] ? json_incref(builder->effects[index])
                                               : compared_to_tree(builder->comparison, effect);
        bool is_routine =
            effect->op == OP_PROBE || (report_is(tree, "class", "runtime") &&
                                       operation_has(effect->op, OPERATION_ONLY_LOOKS));

        if (effect->verdict != VERDICT_REVIEW && report_is_housekeeping(tree))
            set_add(cached, effect->name);
        else if (effect->verdict == VERDICT_REVIEW || !is_routine)
            take_file(builder, rows, effect, tree);
        json_decref(tree);
    }

    TREE_EACH_MEMBER (key, row, rows) {
        set_finish(row, "paths");
        set_finish(row, "tools");
        json_array_append(json_object_get(files, "outside"), row);
    }

    add_summary(builder, files, json_object_size(cached));
    json_decref(rows);
    json_decref(cached);
}

static const struct grid file_grid = {
    3,
    {
        {"Access", CELL_PLAIN},
        {"Path", CELL_SUBJECT},
        {"Why", CELL_GIST},
    },
};

static void write_folder(struct layout *layout, const json_t *row, size_t index)
{
    const json_t *paths = json_object_get(row, "paths");
    bool for_review = report_flag(row, "review");
    struct bytes cells[] = {tree_get_text(row, "access"), tree_text(json_array_get(paths, 0)),
                            BYTES("")};

    if (json_array_size(paths) > 1) {
        struct bytes folder = review_common_folder(paths);

        cells[1] = layout_text(layout, "{} ({} paths)", folder.size ? folder : cells[1],
                               json_array_size(paths));
    }
    cells[2] = layout_text(layout, "{}{; in %}",
                           for_review ? BYTES("to review") : tree_get_text(row, "reason"),
                           listed(json_object_get(row, "tools"), TOOLS_SHOWN));

    layout_put(layout, &(struct element){ELEMENT_ROW, .style = for_review ? STYLE_RED : STYLE_PLAIN,
                                         .index = index, .grid = &file_grid, .cells = cells});
}

static void write_files(struct layout *layout)
{
    const json_t *files = json_object_get(layout->report, "files");
    layout_each(layout, LIST_FILES, json_object_get(files, "outside"), write_folder);
    layout_put(layout, &(struct element){ELEMENT_REMARK, .text = tree_get_text(files, "summary")});
}

const struct section files_section = {"files", "Files", build_files, write_files, false};
