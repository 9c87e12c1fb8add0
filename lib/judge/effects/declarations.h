/* Holding what a server declares against the digests in the policy's `contract`. */
#ifndef JUDGE_EFFECTS_DECLARATIONS_H
#define JUDGE_EFFECTS_DECLARATIONS_H

#include "base/table.h"
#include "judge/compare/places.h"
#include "judge/policy/model.h"

/* One declaration, as a policy holds it. */
struct declaration {
    const char *section; /* "instructions", "tools", "prompts" or "resources" */
    struct bytes name;   /* absent for the instructions */
    struct digest digest;
};

/*
 * False if the step declares nothing. The places of the run are written as variables first, so
 * that a description which names the project is the same on every machine.
 */
bool declaration_of_step(struct declaration *declaration, const struct places *places,
                         struct step *step);

/* The section for what a method such as "tools/list" lists, or NULL. */
const char *declaration_section_of_list(struct bytes method);

/* A zeroed struct with its first three members set is ready. */
struct declarations {
    const struct policy *policy;
    const struct places *places;
    struct sink *next;

    /* Of the run. */
    struct buffer run;
    bool is_comparable;
    struct table seen;     /* the policy's values for what was declared */
    struct table reported; /* hashes of names, since a list may be asked for again */
    unsigned whole_lists;  /* a bit for each kind of list that was seen in full */

    struct step finding;
};

void declarations_begin(struct declarations *declarations, struct step *run);
void declarations_free(struct declarations *declarations);

/* Passes the step on, and then a finding if it declares something new or changed. */
void declarations_pass(struct declarations *declarations, struct step *step);

/* Reports what a whole list lacked. */
void declarations_end(struct declarations *declarations);

#endif
