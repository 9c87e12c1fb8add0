/*
 * A question about one step, as `pick` and the rules in a policy ask it. Every criterion that was
 * given must hold, and a criterion with several values holds if one of them does. A step that
 * lacks the field does not match. A selector with no criteria matches everything.
 *
 *   type from outcome op phase class verdict level   one of the words that steps use
 *   server tool method target program rule           a name, or a glob as the shell writes it
 *   call          a call's number; also found in `calls`, for an ambiguous effect
 *   since until   a time that the step, or a call from its request to its reply, reaches
 *   correlation   a `correlation_id` anywhere in the step, or the trace id of its trace context
 *   match         a PCRE2 pattern, tried on the step's line of JSON
 */
#ifndef STEP_SELECTOR_H
#define STEP_SELECTOR_H

#include "base/pattern.h"
#include "step/step.h"
#include "json/document.h"

struct selector;

struct selector *selector_new(void);
void selector_free(struct selector *selector);

/* Adds one value to the criterion of that name. False with `error` set if it can never match. */
bool selector_add(struct selector *selector, const char *criterion, struct bytes value,
                  struct error *error);

/*
 * From an object of `document` such as {"server": "db", "outcome": ["tool_error", "refused"]}.
 * NULL with "FILE:LINE: cause" in `error` on a mistake. The document is not needed afterwards.
 */
struct selector *selector_from_document(const struct document *document, const json_t *object,
                                        struct error *error);

/* Whether the criterion of that name was given. */
bool selector_has(const struct selector *selector, const char *criterion);

/* PATTERN_GAVE_UP if all else holds and a pattern went past its limit. */
enum pattern_result selector_test(struct selector *selector, struct step *step);

/* The same, but a name that `step` lacks, such as an effect's `server`, is read from `setting`. */
enum pattern_result selector_test_within(struct selector *selector, struct step *step,
                                         struct step *setting);

#endif
