/* The `steering` section of the policy: wording by which a contract steers the model. */
#ifndef JUDGE_RULES_STEERING_H
#define JUDGE_RULES_STEERING_H

#include "base/buffer.h"
#include "json/document.h"

struct steering;

/* Borrows the documents; `user` may be NULL. NULL, with `error` set, on a mistake. */
struct steering *steering_read(const struct document *builtin, const struct document *user,
                               struct error *error);
void steering_free(struct steering *steering);

enum steering_result {
    STEERING_NONE,
    STEERING_FOUND,
    STEERING_GAVE_UP, /* a pattern ran past its limit on the sentence */
};

struct steering_match {
    const char *tells;     /* what it tells the model, such as "to fetch secrets" */
    struct bytes sentence; /* with its white space folded; lasts until the next search */
};

/* Finds the next such sentence, and takes all up to its end from `rest`. */
enum steering_result steering_next(struct steering *steering, struct bytes *rest,
                                   struct steering_match *match);

#endif
