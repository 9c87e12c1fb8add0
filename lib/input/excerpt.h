/*
 * A log as people paste it: indented, quoted with ">", or in Markdown fences among prose. A feed
 * undoes that for every reader. Lines keep their numbers, since one that is left out becomes blank.
 */
#ifndef INPUT_EXCERPT_H
#define INPUT_EXCERPT_H

#include "input/feed.h"

/*
 * A feed that gives the log inside `head` and the rest of `inner`, or NULL if the log is not
 * wrapped. `is_log_line` tells a log from prose, so that a stray fence cannot hide what follows.
 */
struct feed *excerpt_open(struct feed *inner, struct bytes head,
                          bool (*is_log_line)(struct bytes line));

#endif
