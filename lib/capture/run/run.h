/* A run directory while it is written. mcpsift-run(5) specifies it. */
#ifndef CAPTURE_RUN_RUN_H
#define CAPTURE_RUN_RUN_H

#include <stdatomic.h>

#include "base/arena.h"
#include "capture/run/scrubber.h"
#include "mcpsift/options.h"
#include "mcpsift/sink.h"
#include "json/tree.h"

/*
 * A file that is being recorded. Secrets are replaced on the way in. When it cannot be written
 * or reaches its limit, it notes why and drops the rest, so that the server is never held up.
 * One thread at a time uses a log.
 */

struct log_file {
    const char *name;
    struct scrubber *scrubber;
    int file;
    size_t size;
    size_t limit;

    atomic_bool is_cut; /* any thread may read this */
    struct error stopped;
    bool failed; /* it was cut by a failed write, and not by a limit */
};

/* Takes whole lines, so that no secret is split. It overwrites the secrets in `text`. */
void log_write(struct log_file *log, char *text, size_t size);

/* Removes the last `size` bytes, unless the log is cut. */
void log_take_back(struct log_file *log, size_t size);

/* Drops all that follows. The first reason is kept. */
void log_cut(struct log_file *log, const char *reason);

/* The directory */

#define RUN_MANIFEST "manifest.json"
#define RUN_SECRETS "secrets.json"
#define RUN_ARCHIVE "http.har"
#define RUN_DECOYS "decoys.json"

enum run_file {
    RUN_SETUP,
    RUN_TRACE,
    RUN_TRANSCRIPT,
    RUN_HTTP,
    RUN_STDERR,
    RUN_FILE_COUNT,
};

struct run {
    const char *path;
    struct scrubber *scrubber;
    size_t size_limit; /* for each file */
    json_t *manifest;
    struct log_file logs[RUN_FILE_COUNT];

    struct arena arena; /* for paths */
};

enum run_claim {
    RUN_CLAIMED,
    RUN_TAKEN, /* the directory holds something */
    RUN_REFUSED,
};

/* Makes a directory, and those above it, that only its owner can enter. False with errno set. */
bool run_make_directories(const char *path);

/* The same, but an empty directory that is already there will do. Git will ignore it. */
enum run_claim run_claim_directory(const char *path, struct error *error);

/* Removes such a directory if nothing was put in it. */
void run_release_directory(const char *path);

/* Makes `path` this run's own. `error` is set unless that works. Free the run in any case. */
enum run_claim run_open(struct run *run, const char *path, struct scrubber *scrubber,
                        size_t size_limit, struct error *error);

/*
 * Creates one of the run's files and lists it in the manifest, unless it is there. NULL on
 * failure.
 */
struct log_file *run_add_log(struct run *run, enum run_file which, struct error *error);

/* Makes the set-up trace of another run part of this one too. */
bool run_share_setup(struct run *run, struct run *setup, struct error *error);

/* The object under `key` in the manifest, which is added if need be. */
json_t *run_section(struct run *run, const char *key);

/* Writes JSON to a file in the run's directory, with the secrets replaced. */
bool run_write(struct run *run, const char *name, const json_t *value, struct error *error);

/* Adds the notes of a step's `secrets` to the run's list of known values. */
void run_add_known(const struct run *run, const json_t *notes);

/*
 * Whether the trace, the transcript or http.har has stopped growing for good. Any thread
 * may ask.
 */
bool run_is_cut(const struct run *run);

/* Once nothing more is being recorded: false if a file could not be written. */
bool run_check_writes(const struct run *run, struct error *error);

/* Notes that the recorder reached its end, with any cut or earlier `error`, and saves. */
bool run_finish(struct run *run, struct error *error);

/* Reads the run back, as pipeline_run does. */
void run_read_back(const struct run *run, const struct options *options, unsigned stages,
                   struct sink *sink, struct error *error);

void run_free(struct run *run);

/* Whether the directory `name` in `parent` is a run directory, or an audit's set of them. */
bool run_is_recording(int parent, const char *name);

#endif
