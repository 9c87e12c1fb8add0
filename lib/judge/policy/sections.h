/* Reading the sections of one document into a policy, and refusing their mistakes. */
#ifndef JUDGE_POLICY_SECTIONS_H
#define JUDGE_POLICY_SECTIONS_H

#include "judge/policy/model.h"

/* What things are: places, hosts, programs, commands and words. */
bool policy_read_knowledge(struct policy *policy, const struct document *document,
                           struct error *error);

/* What one server may do: expect, accept, baseline, contract and expect_hosts. */
bool policy_read_entries(struct policy *policy, const struct document *document,
                         struct error *error);

/* Whether an entry can have this target. */
bool policy_takes_target(bool of_network, struct bytes pattern);

#endif
