/* One entry of a call's `causes`: an earlier call that led to it, and how that is known. */
#ifndef JUDGE_GRAPH_CAUSE_H
#define JUDGE_GRAPH_CAUSE_H

#include "base/buffer.h"

/* From the weakest up, so that grades compare. It indexes grade_names. */
enum grade {
    GRADE_INFERRED,
    GRADE_DECLARED,
    GRADE_OBSERVED,
};

extern const char *const grade_names[];

enum {
    CAUSE_LIMIT = 64,
    EVIDENCE_SIZE = 176,
};

struct cause {
    int64_t call;
    enum grade grade;
    const char *via; /* "result", "span" or "task" */
    int64_t value;   /* numbers the value that was passed on, within the run; or 0 */
    int weight;      /* among causes of one grade, the heavier is the more convincing */
    char evidence[EVIDENCE_SIZE];
};

/* The causes of one call, the most convincing first. A zeroed struct is empty. */
struct causes {
    struct cause items[CAUSE_LIMIT];
    size_t count;
    bool overflowed;
};

/* A name that is none of them counts as the weakest. */
enum grade grade_of(struct bytes name);

/* Keeps one cause for each earlier call: the most convincing. */
void causes_add(struct causes *causes, const struct cause *cause);

/* Appends them as a JSON array. */
void causes_write(struct buffer *out, const struct causes *causes);

#endif
