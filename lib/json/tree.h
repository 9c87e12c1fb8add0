/* jansson trees, for JSON that is held or built. Results are new references. */
#ifndef JSON_TREE_H
#define JSON_TREE_H

#include <jansson.h>

#include "base/digest.h"
#include "json/wire.h"

/* Takes all that the scanner does. Numbers that jansson cannot hold become reals or strings. */
json_t *tree_from_wire(const struct wire *value);

/* NULL unless `text` is one JSON value. */
json_t *tree_parse(struct bytes text);

/*
 * For values that are to be sent on. Any number but a 64-bit integer is kept as a literal, which
 * tree_write gives back digit for digit. To jansson it is a string, so read it with tree_literal.
 */
json_t *tree_from_wire_literally(const struct wire *value);
json_t *tree_parse_literally(struct bytes text);

/* The number as it was written. Absent for anything but a literal. */
struct bytes tree_literal(const json_t *number);

/* A string of any bytes; invalid ones become U+FFFD. NULL for an absent span. */
json_t *tree_string(struct bytes text);

/* The same for the contents of a buffer, which is freed. */
json_t *tree_adopt(struct buffer *text);

/* A string's text, or a member's. Absent for anything else, NULL included. It ends in NUL. */
struct bytes tree_text(const json_t *string);
struct bytes tree_get_text(const json_t *object, const char *key);

/* Runs the body with each element of an array, which may be NULL or anything else. */
#define TREE_EACH(element, array)                                                                  \
    for (size_t element##_next = 0; !element##_next;)                                              \
        for (json_t * (element); ((element) = json_array_get(array, element##_next++));)

/* The same with each key of an object, and its value. The body must not remove it, or break. */
#define TREE_EACH_MEMBER(key, value, object)                                                       \
    for (const char *(key) = json_object_iter_key(json_object_iter((json_t *)(object))); (key);)   \
        for (json_t * (value);                                                                     \
             (key) && ((value) = json_object_iter_value(json_object_key_to_iter(key)));            \
             (key) = json_object_iter_key(                                                         \
                 json_object_iter_next((json_t *)(object), json_object_key_to_iter(key))))

/* Whether an array holds an equal value. */
bool tree_has_element(const json_t *array, const json_t *wanted);

/* Sets a member to a string, unless `text` is absent. */
void tree_set_text(json_t *object, const char *key, struct bytes text);

/*
 * Appends JSON that is safe on a terminal, with numbers in their shortest form and keys in their
 * order: on one line if `indent` is 0, and otherwise indented by so many spaces.
 */
void tree_write(struct buffer *out, const json_t *value, unsigned indent);

/* Of the canonical form. */
struct digest tree_digest(const json_t *value);

#endif
