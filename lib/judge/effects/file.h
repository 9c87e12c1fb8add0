/* The facts about a file that are worked out only when a row asks for them. */
#ifndef JUDGE_EFFECTS_FILE_H
#define JUDGE_EFFECTS_FILE_H

#include "judge/effects/facts.h"

extern const struct fact file_facts[];

/* DIRECTORY/NAME.py, if this is Python's look for DIRECTORY/__pycache__/NAME.TAG.pyc. */
struct bytes file_source_of_compiled(const struct facts *facts);

/* Whether the effect's mode lets other users read the file, or enter the directory. */
bool file_mode_admits_others(const struct facts *facts);

/* Whether it is the work of an installer that the user asked for, or part of a new environment. */
bool file_is_being_installed(const struct facts *facts);

/* The history's subject for a path in the calls of the effect's tool. Outside calls, the path. */
struct bytes file_for_tool(const struct facts *facts, struct bytes path);

/* Whether the effect's tool has listed the directory, or the server has outside any call. */
bool file_was_browsed(const struct facts *facts, struct bytes directory);

#endif
