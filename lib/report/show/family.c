/* The tree of a run's processes. A process that runs another program is its own child. */
#include "report/show/rows.h"

#include "base/path.h"

enum {
    REMARK_COLUMN = 64,
};

struct family_node {
    struct family_node *parent;
    struct family_node *first_child;
    struct family_node *last_child;
    struct family_node *next;

    int64_t pid;
    int64_t call;
    bool speaks;
    bool failed;
    struct bytes command;
    struct bytes ending; /* absent while it runs */
    struct bytes at;
};

static struct family_node *add_child(struct family_tree *tree, struct family_node *parent)
{
    struct family_node *child = arena_new(&tree->arena, sizeof *child);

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

static void describe(struct family_tree *tree, struct timeline_rows *rows, struct step *step,
                     struct family_node *node)
{
    const struct process *process = step_process(step);
    struct buffer *draft = &rows->page.draft;

    if (process->forked) {
        say(draft, "(a fork of {})", path_name(process->program));
    } else if (!row_draft_command(rows, step, process->argv)) {
        buffer_add(draft, process_program(process));
    }

    node->pid = process->pid;
    node->call = process->head.call;
    node->command = arena_copy(&tree->arena, page_take_draft(&rows->page));
    node->at = arena_copy(&tree->arena, path_name(process->head.at));
    process_table_put(&tree->by_pid, process, node);
}

void family_tree_take(struct family_tree *tree, struct timeline_rows *rows, struct step *step)
{
    const struct process *process = step_process(step);
    struct process_news news = process_table_take(&tree->by_pid, process);
    struct family_node *node = news.own;
    bool starts_program = news.change != PROCESS_ENDS && !process->speaks;

    /* A fork that goes on to run a program is that program. */
    if (news.change == PROCESS_RUNS && !node->first_child) {
        describe(tree, rows, step, node);
    } else if (!node || starts_program) {
        if (tree->count >= tree->limit) {
            tree->count += starts_program;
            return;
        }

        tree->count++;
        node = add_child(tree, node ? node : news.parent);
        describe(tree, rows, step, node);
    }

    node->speaks |= process->speaks;
    if (news.change == PROCESS_ENDS) {
        process_write_ending(&rows->page.draft, process);
        node->ending = arena_copy(&tree->arena, page_take_draft(&rows->page));
        node->failed = process->status != 0;
    }
}

static void write_process(struct page *page, const struct family_node *process)
{
    bool same_process = process->parent->parent && process->parent->pid == process->pid;

    if (same_process)
        page_add(page, STYLE_DIM, BYTES("then "));
    else
        page_say(page, STYLE_CYAN, "{} ", process->pid);
    page_add(page, process->speaks ? STYLE_BOLD : STYLE_PLAIN, process->command);
    page_pad(page, REMARK_COLUMN, 2);

    if (process->speaks)
        page_add(page, STYLE_PLAIN, BYTES("the server  "));
    if (process->call)
        page_say(page, STYLE_CYAN, "#{}  ", process->call);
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
    const struct family_node *process = tree->root ? tree->root->first_child : NULL;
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
        page_line(page, STYLE_DIM, "and {} more", tree->count - tree->limit);
    }
}

void family_tree_free(struct family_tree *tree)
{
    process_table_free(&tree->by_pid);
    arena_free(&tree->arena);
}
