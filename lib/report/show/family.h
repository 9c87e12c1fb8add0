/* The tree of a run's processes. A process that runs another program is its own child. */
#ifndef REPORT_SHOW_FAMILY_H
#define REPORT_SHOW_FAMILY_H

#include "base/table.h"
#include "report/show/rows.h"

/* Zero it, then set `limit`. */
struct family_tree {
    size_t limit;
    size_t count; /* those past the limit too */
    struct process_table by_pid;
    struct arena arena;
    struct family_node *root; /* above the processes that have no known parent */
};

void family_tree_take(struct family_tree *tree, struct timeline_rows *rows, struct step *step);

/* Writes nothing if there is no process. */
void family_tree_write(const struct family_tree *tree, struct page *page);

void family_tree_free(struct family_tree *tree);

#endif
