/*
 * Reads recordings of MCP servers as steps. mcpsift(3) has an example, and mcpsift-steps(5) says
 * what the fields mean. Build with `pkg-config --cflags --libs mcpsift`.
 *
 * Both types are opaque. One thread at a time may use a reader. Out of memory, the library ends
 * the process with status 2.
 */
#ifndef MCPSIFT_H
#define MCPSIFT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct mcpsift_reader;
struct mcpsift_step;

/* Returns 0 to go on, or anything else to stop. The step and its text last only for the call. */
typedef int mcpsift_visitor(struct mcpsift_step *step, void *context);

const char *mcpsift_version(void);

struct mcpsift_reader *mcpsift_reader_new(void);
void mcpsift_reader_free(struct mcpsift_reader *reader);

/*
 * Sets an option by its name on the command line, without the dashes: "from", "exe",
 * "clock-offset", "pid", "project", "home", "server-dir", "expect-host", "policy" or "key". The
 * switches "merge" and "digests-only", and the stages "effects", "check" and "redact", take NULL.
 * Returns 0, or -1 for any other name or a missing value.
 */
int mcpsift_reader_set(struct mcpsift_reader *reader, const char *name, const char *value);

/* Adds a file or a directory. "-" is standard input. */
void mcpsift_reader_add(struct mcpsift_reader *reader, const char *path);

/* Calls `visit` for each step in order. Returns 0, 1 if `visit` stopped it, or -1 on an error. */
int mcpsift_reader_run(struct mcpsift_reader *reader, mcpsift_visitor *visit, void *context);

/* Why the last call that returned -1 failed. It may quote a recording, so escape it to print it. */
const char *mcpsift_reader_error(const struct mcpsift_reader *reader);

/* The whole step as one line of JSON, without a newline. */
const char *mcpsift_step_line(struct mcpsift_step *step);

/* A field's value as JSON, or NULL if the step lacks it. */
const char *mcpsift_step_json(struct mcpsift_step *step, const char *field);

/* A string field's text, or NULL. It can hold NUL, so its size goes to `size` unless that is NULL.
 */
const char *mcpsift_step_text(struct mcpsift_step *step, const char *field, size_t *size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
