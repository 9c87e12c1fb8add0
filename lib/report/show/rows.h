/* How each kind of step reads in a timeline. What to fold, and where, is not decided here. */
#ifndef REPORT_SHOW_ROWS_H
#define REPORT_SHOW_ROWS_H

#include "base/arena.h"
#include "report/page.h"
#include "step/process.h"
#include "step/step.h"

enum {
    ROW_HEADING_COLUMN = 11,
    ROW_DETAIL_COLUMN = 13,
    ROW_PLACE_COLUMN = 82,
};

struct timeline_rows {
    struct page page;
    bool all;
    double first_time; /* of the run; NAN until a step has one */
};

/* Starts a line with the time since the run began, and moves to `column`. */
void row_begin(struct timeline_rows *rows, struct seconds time, size_t column);

/* Adds "#3 server: label" to the line. */
void row_add_call(struct timeline_rows *rows, struct step *step);

/* Puts a process's or an effect's `argv` in the page's empty draft. False if there is none. */
bool row_draft_command(struct timeline_rows *rows, struct step *step, struct bytes argv_json);

/* Each writes whole lines. */
void row_request(struct timeline_rows *rows, struct step *step);
void row_reply(struct timeline_rows *rows, struct step *step, bool with_name);
void row_effect(struct timeline_rows *rows, struct step *step);
void row_server(struct timeline_rows *rows, struct step *step);
void row_contract(struct timeline_rows *rows, struct step *step);
void row_notification(struct timeline_rows *rows, struct step *step);
void row_gap(struct timeline_rows *rows, struct step *step);
void row_finding(struct timeline_rows *rows, struct step *step);

/* What the recording could have shown, from an `end` step. */
void row_coverage(struct timeline_rows *rows, struct step *end);

/* family.c */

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
