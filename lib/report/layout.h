/*
 * A report as a series of elements. A section says once what it holds, and each format knows how a
 * kind of element looks. Every text in an element may be recorded text, so the format escapes it.
 */
#ifndef REPORT_LAYOUT_H
#define REPORT_LAYOUT_H

#include "base/arena.h"
#include "base/terminal.h"
#include "report/document.h"
#include "json/tree.h"

/* Each with the members of an element that it uses. */
enum element_kind {
    /* These are for any section. HTML has them too. */
    ELEMENT_ITEM,   /* label, text, style, is_code: a sentence of a list */
    ELEMENT_REMARK, /* label, text, style: a sentence about that list */
    ELEMENT_CODE,   /* index, text: a line that is never wrapped */
    ELEMENT_QUOTE,  /* index, text: the same, of the server's own */
    ELEMENT_ROW,    /* index, grid, cells, style, notes */
    ELEMENT_END,    /* list, count: the end of a list, and how much of it was left out */

    /* HTML draws the sections that have these in its own way. */
    ELEMENT_TITLE,     /* text */
    ELEMENT_RESULT,    /* label, text, style */
    ELEMENT_FACT,      /* label, text */
    ELEMENT_SECTION,   /* label */
    ELEMENT_REVIEW,    /* index, count (of those shown), label, text, style, share, place */
    ELEMENT_CALL,      /* label, count, outcome, share, agreement */
    ELEMENT_REPLY,     /* text, outcome, share, agreement, place */
    ELEMENT_PHASE,     /* label, and a text if that is all there is to say */
    ELEMENT_ASIDE,     /* label, text: a paragraph beside the phases */
    ELEMENT_PROCESS,   /* index, count (its depth), label, text, place */
    ELEMENT_FOLDED,    /* text: what is only counted */
    ELEMENT_FOLD,      /* label */
    ELEMENT_FOLD_ITEM, /* label (the op), text, has_failed, share, place */
    ELEMENT_FOLD_END,  /* count (left out), text */
    ELEMENT_COUNT,
};

/* The lists that a format may shorten. */
enum layout_list {
    LIST_FOLD_ITEMS,
    LIST_STEPS, /* of an item */
    LIST_FILES,
    LIST_NOTES,
    LIST_PROCESSES,
    LIST_EFFECTS,
    LIST_CALLS,
    LIST_LINES, /* any other: sentences, lines and rows */
    LIST_REVIEW,
    LIST_COUNT,
};

enum cell_role {
    CELL_PLAIN,
    CELL_VERDICT, /* a word that has the row's style */
    CELL_SUBJECT, /* what the row is about, as code */
    CELL_REASON,  /* prose, which the row's notes follow */
    CELL_GIST,    /* the same as the last cell, of which a short report has only what fits */
    CELL_PLACE,   /* FILE:LINE */
};

enum {
    GRID_WIDTH_LIMIT = 8,
};

/* The columns of a table. */
struct grid {
    size_t width;
    struct {
        const char *heading;
        enum cell_role role;
    } columns[GRID_WIDTH_LIMIT];
};

struct element {
    enum element_kind kind;
    struct bytes label;
    struct bytes text;
    enum style style;
    bool is_code;
    bool has_failed;

    enum layout_list list;
    size_t index;
    size_t count;

    struct bytes share; /* such as "2/3" */
    struct bytes place; /* FILE:LINE */
    struct bytes outcome;
    struct bytes agreement; /* of the results of several runs */

    const struct grid *grid;
    const struct bytes *cells;
    const json_t *notes; /* an array of sentences, or NULL */
};

/* The first member of a format's own state. */
struct layout {
    const json_t *report;
    struct buffer *out;
    void (*const *writers)(struct layout *layout, const struct element *element); /* by kind */

    const size_t *limits; /* by list; NULL shows everything */
    bool is_short;        /* it leaves out the evidence, which --all adds */
    bool has_contract;
    bool sums_up_first; /* what is said of a table or of several phases stands before them */

    /* The last of ELEMENT_SECTION, ELEMENT_REVIEW, ELEMENT_CALL and ELEMENT_PHASE. */
    enum element_kind heading;

    /* Where sections compose their texts. */
    struct buffer draft;
    struct arena arena;

    json_t *introduced; /* the set of contracts that have been shown */
};

void layout_free(struct layout *layout);

void layout_put(struct layout *layout, const struct element *element);

/* How many of an array to show, and the ELEMENT_END after them. */
size_t layout_shown(const struct layout *layout, enum layout_list list, const json_t *array);
void layout_end(struct layout *layout, enum layout_list list, const json_t *array);

/* Writes each of those, and then their end. */
void layout_each(struct layout *layout, enum layout_list list, const json_t *array,
                 void (*write)(struct layout *layout, const json_t *item, size_t index));

/* An item, unless the text is empty. `label` may be NULL. */
void layout_item(struct layout *layout, const char *label, struct bytes text);

/* An element like `model` for each string of the array, and their end. */
void layout_lines(struct layout *layout, const struct element *model, const json_t *strings);

/* Each empties the draft, the second after adding to it. The text lasts as long as the layout. */
struct bytes layout_take_draft(struct layout *layout);
#define layout_text(layout, ...) (say(&(layout)->draft, __VA_ARGS__), layout_take_draft(layout))

/* A claim's "2/3", and its FILE:LINE under that key. */
struct bytes layout_share(struct layout *layout, const json_t *claim);
struct bytes layout_place(const struct layout *layout, const json_t *claim, const char *key);

#endif
