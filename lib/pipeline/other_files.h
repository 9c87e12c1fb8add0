/*
 * What else a directory of runs may hold: files that are harmless to pass over, and recordings that
 * cannot be read, which are not.
 */
#ifndef PIPELINE_OTHER_FILES_H
#define PIPELINE_OTHER_FILES_H

#include "pipeline/sniff.h"

/* Whether it is a document, a script or mcpsift's own output, though it may quote a recording. */
bool file_is_harmless(struct source *source, const struct sniffed *sniffed);

/* Whether it is a report, a policy or the like, in JSON. */
bool file_is_own_output(struct source *source);

/* An empty run2.strace is a capture that failed. An empty stderr.txt or check.jsonl is nothing. */
bool file_is_named_as_recording(const char *path);

/* Whether two paths differ only in their numbers and in how they are compressed. */
bool files_are_of_one_series(const char *first, const char *second);

/* If it is packed in a way that mcpsift does not undo, a clause that says so. Or else NULL. */
const char *file_packing(const struct source *source);

#endif
