/*
 * A JSON file that a person wrote, such as a policy or a task. It remembers where each value was,
 * so that a mistake is reported with its line. A byte-order mark and CRLF are fine; equal keys are
 * an error.
 */
#ifndef JSON_DOCUMENT_H
#define JSON_DOCUMENT_H

#include "json/tree.h"

struct document;

/* NULL with `error` set if it cannot be read or is not JSON. `name` and `text` are copied. */
struct document *document_load(const char *path, struct error *error);
struct document *document_parse(const char *name, struct bytes text, struct error *error);
void document_free(struct document *document);

/* Borrowed from the document. */
json_t *document_root(const struct document *document);
const char *document_name(const struct document *document);

/* A new tree of it, as tree_from_wire_literally makes one. Its values have no lines. */
json_t *document_literally(const struct document *document);

/*
 * The line of `key` in the object `value`, or of `value` itself if `key` is NULL or not there.
 * true, false and null have no line of their own, so ask for those by key.
 */
size_t document_line(const struct document *document, const json_t *value, const char *key);

/* Sets "NAME:LINE: message" for that place and returns false. */
bool document_fail(const struct document *document, const json_t *value, const char *key,
                   struct error *error, const char *format, ...) PRINTF_LIKE(5, 6);

enum document_type {
    DOCUMENT_OBJECT = 1 << 0,
    DOCUMENT_ARRAY = 1 << 1,
    DOCUMENT_STRING = 1 << 2,
    DOCUMENT_STRINGS = 1 << 3, /* an array of strings */
    DOCUMENT_NUMBER = 1 << 4,
    DOCUMENT_BOOLEAN = 1 << 5,
    DOCUMENT_NULL = 1 << 6,
    DOCUMENT_ANY = (1 << 7) - 1,
    DOCUMENT_REQUIRED = 1 << 7,
};

struct document_key {
    const char *name;
    unsigned types; /* a sum of `enum document_type` */
};

/*
 * Checks that `object` is an object with only these keys, a list that ends with a NULL name, each
 * of its type. An unknown key is reported with the nearest valid one.
 */
bool document_check(const struct document *document, const json_t *object,
                    const struct document_key *keys, struct error *error);

/* Checks that the string under `key`, if any, is one of `choices`, which ends with NULL. */
bool document_check_choice(const struct document *document, const json_t *object, const char *key,
                           const char *const *choices, struct error *error);

#endif
