/* What --list prints: a server's contract, and a task to edit in which every step is skipped. */
#ifndef CAPTURE_TASK_DRAFT_H
#define CAPTURE_TASK_DRAFT_H

#include "json/tree.h"

/* `contract` has the arrays "tools", "resources" and "prompts", as the server listed them. */
json_t *draft_task(const json_t *contract);

/* Appends one line, with no newline, that introduces a step of such a task. */
void draft_describe(struct buffer *out, const json_t *step);

#endif
