/* Keeps the secrets in file and host names out of a policy, which is made to be committed. */
#ifndef JUDGE_POLICY_CONCEAL_H
#define JUDGE_POLICY_CONCEAL_H

#include "judge/compare/compare.h"
#include "judge/policy.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"

/* Makes the stage that redacts, which lies in a layer that this one cannot use. */
typedef struct sink *redactor_maker(const struct options *options, const struct policy *policy,
                                    struct sink *next, struct error *error);

/* A new array with the name of each effect, in which secrets are placeholders. */
json_t *conceal_names(const struct compared_list *effects, redactor_maker *make_redactor,
                      const struct policy *policy, struct error *error);

#endif
