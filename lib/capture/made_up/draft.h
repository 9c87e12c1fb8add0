/* What --list prints: a server's contract, and a task to edit. */
#ifndef CAPTURE_MADE_UP_DRAFT_H
#define CAPTURE_MADE_UP_DRAFT_H

#include "json/tree.h"

/* A step for each thing in the contract's lists, and all of them skipped. */
json_t *draft_task(const json_t *contract);

/* A task that was made up and played, without the attempts that came to nothing. */
json_t *draft_from_settled(const json_t *draft, const json_t *settled, const json_t *account);

/* Appends one line, with no newline, that introduces a step of such a task. */
void draft_describe(struct buffer *out, const json_t *step);

#endif
