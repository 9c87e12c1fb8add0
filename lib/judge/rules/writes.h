/* What the rules about controlled writes share. */
#ifndef JUDGE_RULES_WRITES_H
#define JUDGE_RULES_WRITES_H

#include "judge/rules/checker.h"

/* The arguments of the call in hand or, if it comes from an audit log, its record. May be NULL. */
const struct wire *writes_envelope(struct checker *checker);

/* An id's text, whether it is a string or a number. Absent if it is missing or empty. */
struct bytes writes_id(struct checker *checker, const struct wire *object, const char *key);

/* A hash of the tool and its arguments, the envelope aside. Zero if the arguments are not there. */
uint64_t writes_hash_body(struct checker *checker, const struct tracked_call *call);

bool writes_match_any(const struct words *globs, const char *text);

#endif
