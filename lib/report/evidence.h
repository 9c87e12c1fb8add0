/* FILE:LINE, without the directory that would be the same on every line. */
#ifndef REPORT_EVIDENCE_H
#define REPORT_EVIDENCE_H

#include "judge/compare/compare.h"

/* The directory that holds every recording, with its slash. Absent if there is none. */
struct bytes evidence_directory(const struct comparison *comparison);

/* `at` without that directory. */
struct bytes evidence_shorten(struct bytes directory, struct bytes at);

#endif
