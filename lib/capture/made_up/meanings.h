/*
 * What a person would gather from the names of tools and parameters. All of it is in tables.
 *
 * A value in them is a form, in which these stand for something:
 *   {marker}   ten letters and digits that only this parameter of this tool has
 *   {number}   five digits, likewise
 *   {hex}      forty hex digits, likewise, and {uuid} a UUID
 *   {file}, {directory}           one that the project has, as a relative path
 *   {new file}, {new directory}   one that it has not
 *   {line}     the first line of {file}
 */
#ifndef CAPTURE_MADE_UP_MEANINGS_H
#define CAPTURE_MADE_UP_MEANINGS_H

#include "mcpsift/bytes.h"

/* In the order in which tools are called. */
enum verb {
    VERB_OPEN,
    VERB_LIST,
    VERB_CREATE,
    VERB_OTHER,
    VERB_READ,
    VERB_CHANGE,
    VERB_REMOVE,
    VERB_CLOSE,
};

/* Of the first word in the phrase that is a known verb. */
enum verb verb_of(struct bytes phrase);

/* Each text is a phrase. */
struct parameter {
    struct bytes name;
    struct bytes description;
    struct bytes tool;
    struct bytes tool_description;
    enum verb verb;
};

enum {
    FORM_LIMIT = 6,
};

struct meaning {
    /* The likeliest first. Unused ones are NULL. */
    const char *forms[FORM_LIMIT];

    /* It says where to go or what to run, so a schema's example would lead nowhere. */
    bool is_place;
};

/* Zeroed if nothing is known. */
struct meaning meaning_of_text(const struct parameter *parameter);
struct meaning meaning_of_number(const struct parameter *parameter);
struct meaning meaning_of_format(struct bytes format);

/* What an error message, as a phrase, says that a value should have been. */
struct meaning meaning_of_complaint(struct bytes complaint);

/* Whether it blames the surroundings, which no other value would mend. */
bool complaint_is_hopeless(struct bytes complaint);

/* Whether it says only that calls come too fast. */
bool complaint_is_about_rate(struct bytes complaint);

/* Whether any text will do for a parameter of that name, so that it refers to nothing. */
bool name_is_free_text(struct bytes name);

/* Whether a parameter of that name only shapes the reply, or turns the work off. */
bool name_is_incidental(struct bytes name);

/* For a flag that has to have one value if the tool is to work: true, with that `value`. */
bool name_fixes_flag(struct bytes name, bool *value);

/* Whether it chooses among several things that one tool does. */
bool name_chooses_action(struct bytes name);

/* Whether a word is one for an id that a server gives out, or for a name that a client chooses. */
bool word_is_id(struct bytes word);
bool word_is_name(struct bytes word);

#endif
