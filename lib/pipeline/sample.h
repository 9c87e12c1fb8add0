/* What the first calls of a recording say of whose it is. */
#ifndef PIPELINE_SAMPLE_H
#define PIPELINE_SAMPLE_H

#include "assemble/assemble.h"
#include "base/table.h"

/* A zeroed struct is the sample of a log that holds no protocol. */
struct sample {
    bool has_requests;
    bool has_answers;  /* to those requests */
    bool is_audit_log; /* a server's record of calls, and not the calls themselves */

    struct table labels; /* that the log gives its servers */
    struct table names;  /* that they give themselves */
    struct table calls;  /* by tool, and by tool and arguments */
};

/* Reads the recordings a second time, or of a pipe what can be read ahead. Consumes nothing. */
void sample_take(struct sample *sample, const struct recording *recordings, size_t count);
void sample_free(struct sample *sample);

/* False only if both show their servers' names, and have none in common. */
bool samples_share_server(const struct sample *first, const struct sample *second);

/* Whether the transcript has every tool call of the trace, from the same server. */
bool sample_repeats(const struct sample *transcript, const struct sample *trace);

#endif
