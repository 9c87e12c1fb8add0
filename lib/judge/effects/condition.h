/*
 * The little language of the verdict table: conditions over facts, and texts that quote them.
 * mcpsift-verdicts(5) gives its grammar.
 */
#ifndef JUDGE_EFFECTS_CONDITION_H
#define JUDGE_EFFECTS_CONDITION_H

#include "judge/effects/facts.h"

struct condition;
struct phrase;
struct shortcut;

/* The facts and terms that can be named. A zeroed struct has none. */
struct language {
    struct table names; /* of struct known_fact */
    struct arena arena;
    struct {
        struct glob_set **items;
        size_t count;
        size_t capacity;
    } path_patterns;
    size_t shortcut_count;
};

/* Where a condition or text is written: under `key` in `object`. */
struct written {
    const struct document *document;
    const json_t *object;
    const char *key;
    bool is_final; /* it is a term or the last row, which have no `otherwise` */
};

/* `subjects` is a sum of `enum subject`, or 0 for facts whose value depends on the row that asks.
 */
void language_add_facts(struct language *language, const struct fact *facts, unsigned subjects);

/* Defines the term that is named by `where.key`. */
bool language_add_term(struct language *language, struct written where, struct error *error);
void language_free(struct language *language);

/* Every fact and term that holds, with its text or `true`. A new reference. */
json_t *language_explain(const struct language *language, struct facts *facts);

/* From a string, or a list of strings that must all hold. NULL with `error` set on a mistake. */
const struct condition *condition_read(struct language *language, struct written where,
                                       struct error *error);

/* The condition that a fact or term holds. The name has to be known. */
const struct condition *condition_of_name(struct language *language, const char *name);

/* A NULL condition never holds. */
bool condition_holds(const struct condition *condition, struct facts *facts);

/*
 * Facts are pure, so the same answers lead to the same result. Most effects are alike, and a tree
 * of the questions that were asked before takes them there without any condition being read.
 * Between the second and the third of these, conditions note their questions in the tree.
 */
const void *shortcut_follow(const struct shortcut *tree, const struct facts *facts);
void shortcut_begin(struct language *language, struct shortcut **tree, struct facts *facts);
void shortcut_end(struct facts *facts, const void *result, size_t size);

/* NULL with `error` set on a mistake. */
const struct phrase *phrase_read(struct language *language, struct written where,
                                 struct error *error);

/* Absent for a NULL or empty phrase. The text lies in the policy or in the step's arena. */
struct bytes phrase_fill(const struct phrase *phrase, struct facts *facts);

#endif
