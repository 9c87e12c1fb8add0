/* Finding the paths, hosts and programs that a piece of text names. */
#ifndef JUDGE_EFFECTS_NAMING_H
#define JUDGE_EFFECTS_NAMING_H

#include "judge/effects/mentions.h"

/* What the text is for. Only some uses make "/" or "src" stand for everything under it. */
enum naming_style {
    STYLE_OF_PROSE,
    STYLE_OF_PATH,
    STYLE_OF_PROCESS,
    STYLE_OF_COMMAND,
    STYLE_OF_SETTING,
};

/* Adds what `text` names, with the call and the credit of `mention`. */
void naming_take(struct mentions *mentions, struct bytes text, enum naming_style style,
                 const struct mention *mention);

/* The same for every string in a call's arguments, each in the style that its key suggests. */
void naming_take_arguments(struct mentions *mentions, int64_t call, const struct wire *arguments);

/* Sets `mentions->path` to a path or file: URI as the server would take it. False if it is none. */
bool naming_resolve(struct mentions *mentions, struct bytes text);

/* Sets `by` to `name`, shortened if need be, between two marks. */
void naming_credit(struct mention *mention, const char *before, struct bytes name,
                   const char *after);

#endif
