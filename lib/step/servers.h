/* The servers of a run that was merged from recordings that were made apart. */
#ifndef STEP_SERVERS_H
#define STEP_SERVERS_H

#include "json/tree.h"

enum {
    MERGED_SERVER_LIMIT = 1000,
};

/*
 * A new array with what a `run` or `end` step says of each server: its `servers`, or for any other
 * run the step itself. So `manifest`, `coverage` and `server` are read in one way from both.
 */
json_t *servers_of(const json_t *step);

#endif
