/* Which servers offer a tool of each name. A zeroed struct is empty. */
#ifndef REPORT_SUMMARY_OWNERS_H
#define REPORT_SUMMARY_OWNERS_H

#include <jansson.h>

#include "base/arena.h"
#include "base/table.h"

/* One server, however many audits of it there are. */
struct tool_owner {
    struct bytes audit; /* the first of those */
    struct bytes name;
};

struct tool_owners {
    const struct tool_owner **items;
    size_t count;
    size_t capacity;
};

struct owners {
    struct table tools;   /* name -> struct tool_owners */
    struct table servers; /* identity -> struct tool_owner */
    struct arena arena;
};

void owners_add(struct owners *owners, const json_t *row);

/* The server of a row that was added. */
const struct tool_owner *owners_server(const struct owners *owners, const json_t *row);

/* NULL if no server has such a tool. */
const struct tool_owners *owners_of(const struct owners *owners, struct bytes tool);

/* A new array of the row's tools that another server has too. */
json_t *owners_list_shared_by(const struct owners *owners, const json_t *row);

/* mentions.c: a new array of {in, tool, of, quote} for a row, once all rows have been added. */
json_t *owners_find_mentions(const struct owners *owners, const json_t *row);

/* A new array with {audits, tools} for each set of servers that share names. */
json_t *owners_list_shared(const struct owners *owners);

void owners_free(struct owners *owners);

#endif
