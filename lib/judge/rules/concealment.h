/*
 * Finding characters that a model reads and a person does not see. Those that writing needs do not
 * count where it needs them: joiners in emoji and in Persian, direction marks in Hebrew, and so on.
 */
#ifndef JUDGE_RULES_CONCEALMENT_H
#define JUDGE_RULES_CONCEALMENT_H

#include "base/buffer.h"

enum concealment_grade {
    CONCEALMENT_NONE,
    CONCEALMENT_FAINT,  /* a stray character, as in text from the web, or colours */
    CONCEALMENT_STRONG, /* enough to carry a message, reorder text or drive a terminal */
};

struct concealment {
    enum concealment_grade grade;
    const char *kind; /* a plural phrase, such as "terminal escapes" */
    int32_t example;  /* the first code point of that grade */
    size_t count;
};

struct concealment concealment_find(struct bytes text);

/* A quick test of a step's JSON text. False if no string in it can conceal anything. */
bool concealment_is_possible(struct bytes json);

/* Appends the ASCII that the tag characters in `text` stand for. */
void concealment_spell(struct buffer *out, struct bytes text);

#endif
