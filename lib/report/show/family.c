#include "report/show/family.h"

#include "base/path.h"

enum {
    REMARK_COLUMN = 64,
};

struct relative {
    struct relative *parent;
    struct relative *first_child;
    struct relative *last_child;
    struct relative *next;

    int64_t pid;
    int64_t call;
    bool forked;
    bool speaks;
    bool failed;
    struct bytes command;
    struct bytes ending; /* absent while it runs */
    struct bytes at;
};

static struct relative *add_child(struct family_tree *tree, struct relative *parent)
{
    struct relative *child = arena_new(&tree->arena, sizeof *child);

    if (!tree->root)
        tree->root = arena_new(&tree->arena, sizeof *tree->root);

    child->parent = parent ? parent : tree->root;
    if (child->parent->last_child)
        child->parent->last_child->next = child;
    else
        child->parent->first_child = child;

    child->parent->last_child = child;
    return child;
}

static void describe(struct family_tree *tree, struct rows *rows, struct step *step,
                     struct relative *process)
{
    struct buffer *draft = &rows->page.draft;

    process->forked = step_boolean(step, "forked", false);
    if (process->forked) {
        buffer_add_string(draft, "(a fork of ");
        buffer_add(draft, path_name(step_text(step, "program")));
        buffer_add_byte(draft, ')');
    } else if (!row_draft_command(rows, step)) {
        buffer_add(draft, step_text(step, step_has(step, "program") ? "program" : "exe"));
    }

    process->pid = step_integer(step, "pid", 0);
    process->call = step_integer(step, "call", 0);
    process->command = arena_copy(&tree->arena, buffer_bytes(draft));
    process->at = arena_copy(&tree->arena, path_name(step_text(step, "at")));
    buffer_clear(draft);

    table_put(&tree->by_pid, TABLE_KEY(process->pid))->value = process;
}

void family_tree_take(struct family_tree *tree, struct rows *rows, struct step *process)
{
    int64_t pid = step_integer(process, "pid", 0);
    int64_t parent = step_integer(process, "parent", -1);
    int64_t status = step_integer(process, "status", 0);
    bool is_news = step_has(process, "status") || step_has(process, "speaks");
    struct relative *known = table_get(&tree->by_pid, TABLE_KEY(pid));

    /* The system uses the number of a process that has ended again. */
    if (known && known->ending.data)
        known = NULL;

    /* A fork that goes on to run a program is that program. */
    if (known && !is_news && known->forked && !known->first_child) {
        describe(tree, rows, process, known);
    } else if (!known || !is_news) {
        if (tree->count >= tree->limit) {
            tree->count += !is_news;
            return;
        }

        tree->count++;
        known = add_child(tree, known ? known : table_get(&tree->by_pid, TABLE_KEY(parent)));
        describe(tree, rows, process, known);
    }

    known->speaks |= step_boolean(process, "speaks", false);
    known->failed = status != 0;
    if (step_has(process, "signal"))
        known->ending = arena_printf(&tree->arena, "killed by %.*s",
                                     BYTES_PRINTF(step_text(process, "signal")));
    else if (step_has(process, "status"))
        known->ending = arena_printf(&tree->arena, "exit %lld", (long long)status);
}

static void write_process(struct page *page, const struct relative *process)
{
    bool same_process = process->parent->parent && process->parent->pid == process->pid;

    if (same_process)
        page_add(page, STYLE_DIM, BYTES("then "));
    else
        page_printf(page, STYLE_CYAN, "%lld ", (long long)process->pid);
    page_add(page, process->speaks ? STYLE_BOLD : STYLE_PLAIN, process->command);
    page_pad(page, REMARK_COLUMN, 2);

    if (process->speaks)
        page_add(page, STYLE_PLAIN, BYTES("the server  "));
    if (process->call)
        page_printf(page, STYLE_CYAN, "#%lld  ", (long long)process->call);
    if (process->ending.size) {
        page_add(page, process->failed ? STYLE_YELLOW : STYLE_DIM, process->ending);
        page_pad(page, 0, 2);
    }

    page_pad(page, ROW_PLACE_COLUMN, 0);
    page_add(page, STYLE_DIM, process->at);
    page_end_line(page);
}

void family_tree_write(const struct family_tree *tree, struct page *page)
{
    const struct relative *process = tree->root ? tree->root->first_child : NULL;
    struct page_branches branches = {0};
    size_t depth = 0;

    if (!process)
        return;

    page_add(page, STYLE_BOLD, BYTES("Processes"));
    while (process) {
        page_pad(page, ROW_HEADING_COLUMN, 0);
        page_branch(page, &branches, depth, !process->next);
        write_process(page, process);

        if (process->first_child) {
            process = process->first_child;
            depth++;
            continue;
        }

        for (; !process->next && process->parent != tree->root; depth--)
            process = process->parent;
        process = process->next;
    }

    if (tree->count > tree->limit) {
        page_pad(page, ROW_HEADING_COLUMN, 0);
        page_printf(page, STYLE_DIM, "and %zu more", tree->count - tree->limit);
        page_end_line(page);
    }
}

void family_tree_free(struct family_tree *tree)
{
    table_free(&tree->by_pid, NULL);
    arena_free(&tree->arena);
}
