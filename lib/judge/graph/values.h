/*
 * Finds the values in a payload that could tie one call to another: whole strings and numbers, the
 * lines and tokens in text, the parts of paths and URLs, and the same in JSON that is nested in
 * text.
 */
#ifndef JUDGE_GRAPH_VALUES_H
#define JUDGE_GRAPH_VALUES_H

#include "judge/graph/distinction.h"
#include "json/wire.h"

enum {
    VALUES_PER_PAYLOAD = 25000,
    VALUES_NESTING_LIMIT = 3, /* JSON in a string in JSON */
};

enum relation {
    RELATION_ITSELF,
    RELATION_TAIL,   /* the last components of a path */
    RELATION_PARENT, /* a directory above a path */
};

struct found_value {
    struct bytes text;
    struct bytes place; /* "items[2].id" */
    enum distinction distinction;
    enum role role;
    enum relation relation;
    bool whole;   /* the string holds nothing else, or nothing but the start of its path */
    bool covered; /* it is part of a value that the visitor recognised */
};

/* Zero it, then set `visit` and `owner`. One finder serves for payload after payload. */
struct value_finder {
    /* The value is lent. Returns whether it has met the value before. */
    bool (*visit)(void *owner, const struct found_value *value);
    void *owner;

    size_t found;
    struct buffer place;
    struct arena arena;
    struct wire_scanner scanners[VALUES_NESTING_LIMIT];
};

/* `payload` may be NULL. False if it holds more values than the limit; the first were visited. */
bool values_find(struct value_finder *finder, const struct wire *payload);

void value_finder_free(struct value_finder *finder);

#endif
