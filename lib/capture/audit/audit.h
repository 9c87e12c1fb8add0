/* The recording half of an audit. */
#ifndef CAPTURE_AUDIT_AUDIT_H
#define CAPTURE_AUDIT_AUDIT_H

#include "base/arena.h"
#include "mcpsift/capture.h"

/* What was recorded. A zeroed struct is empty. */
struct audit_runs {
    const char *directory;
    struct words paths;
    enum status listing; /* what --list came to */
    size_t varied_from;  /* 0 if none is */
    bool interrupted;
    struct arena arena;
};

/* Records into the options' output, or a dated directory. With --list it prints on `stream` too. */
bool audit_record(const struct audit_options *options, struct audit_runs *runs, FILE *stream,
                  struct error *error);

enum status audit_report(const struct audit_options *options, const struct audit_runs *runs,
                         FILE *stream, struct error *error);

void audit_runs_free(struct audit_runs *runs);

/* Claims the given directory, or with NULL a dated one, and returns it; or NULL. */
const char *audit_claim_output(const char *given, struct arena *arena, struct error *error);

/* A new directory, in the one for temporary files, that only its owner can enter; or NULL. */
const char *audit_temporary_directory(struct arena *arena, struct error *error);

#endif
