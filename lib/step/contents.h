/*
 * How the reader of a trace hands secrets to the stage that follows them: as steps of a type that
 * never leaves the process. Each has one of these:
 *
 *   text    what was read from the file `source`. `continued` if it follows the last text from
 *           there, and `likely` if the file is named like a file of secrets.
 *   listed  a line of the run directory's known.jsonl.
 *
 * One with neither says that the run has a system log, so that others may follow.
 */
#ifndef STEP_CONTENTS_H
#define STEP_CONTENTS_H

#define STEP_CONTENTS "\"contents\""

#endif
