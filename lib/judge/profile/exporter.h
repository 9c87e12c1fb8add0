/*
 * Turns judged steps into a sandbox's profile. A profile must hold no secret, so its text comes
 * from redacted steps. It is of no use without the real project and home, whose names redaction
 * may hide, so the exporter has a sink on each side of the redactor.
 */
#ifndef JUDGE_PROFILE_EXPORTER_H
#define JUDGE_PROFILE_EXPORTER_H

#include "base/buffer.h"
#include "judge/policy.h"
#include "mcpsift/policy.h"
#include "mcpsift/sink.h"

struct exporter;

/* Borrows its arguments. `policy` is the one by which the steps were judged. */
struct exporter *exporter_new(const struct policy *policy, const struct export_options *options,
                              struct error *error);
void exporter_free(struct exporter *exporter);

/* Closing them does not free the exporter. */
struct sink *exporter_before_redaction(struct exporter *exporter, struct sink *redactor);
struct sink *exporter_after_redaction(struct exporter *exporter, struct sink *reporter);

/*
 * Appends the profile and tells what it leaves out. STATUS_INCONCLUSIVE, after a warning, if the
 * runs are in doubt; `out` then stays empty if they could not have shown what the format limits.
 * `report` is the document that the reporter made, which says what the policy accepts.
 */
enum status exporter_finish(struct exporter *exporter, const json_t *report, struct buffer *out);

#endif
