/*
 * Sentences and markup, written whole with slots for what varies:
 *
 *     say(out, "It reaches {}{, first at %}.", counted(count, "call"), place);
 *
 * A slot takes a string, bytes, a buffer, an integer, a JSON string or integer, or one of the
 * pieces below. Unlike "%s", it keeps what follows a NUL, and takes NULL for nothing. What a slot
 * has around a "%" is written only if its piece is not empty. A pattern is always our own text.
 */
#ifndef REPORT_TEMPLATE_H
#define REPORT_TEMPLATE_H

#include <stdint.h>

#include "base/buffer.h"
#include "json/tree.h"

enum piece_kind {
    PIECE_END,
    PIECE_TEXT,
    PIECE_INTEGER,
    PIECE_REAL,
    PIECE_SECONDS,
    PIECE_COUNT,
    PIECE_LIST,
    PIECE_WRITTEN,
};

struct piece {
    enum piece_kind kind;
    size_t limit;
    struct bytes text;
    const json_t *tree;
    union {
        int64_t integer;
        double real;
        void (*write)(struct buffer *out, const json_t *tree);
    };
};

struct filled_pattern {
    const char *pattern;
    const struct piece *pieces;
};

/* An object's member. */
struct piece member(const json_t *object, const char *key);

/* As brief_count, brief_text, brief_seconds and wording_list write them. */
struct piece counted(size_t count, const char *noun);
struct piece shortened(struct bytes text, size_t limit);
struct piece lasting(double seconds);
struct piece listed(const json_t *strings, size_t limit);

/* For a slot that is filled only sometimes. */
#define NOTHING piece_of_string(NULL)

/* What a function appends for a tree. */
struct piece written(void (*write)(struct buffer *out, const json_t *tree), const json_t *tree);

/* Each takes a pattern and its pieces: to append, to set a member, and to add to an array. */
#define say(out, ...) template_write(out, TEMPLATE(__VA_ARGS__), NULL)
#define say_as(object, key, ...)                                                                   \
    json_object_set_new(object, key, template_string(TEMPLATE(__VA_ARGS__)))
#define say_among(array, ...) json_array_append_new(array, template_string(TEMPLATE(__VA_ARGS__)))

/* Each piece goes through `escape`, unless that is NULL. No piece may lie in `out`. */
void template_write(struct buffer *out, struct filled_pattern filled,
                    void (*escape)(struct buffer *out, struct bytes text));

/* A new reference. */
json_t *template_string(struct filled_pattern filled);

/* The rest gives each argument its piece, so that the compiler refuses one of another type. */

struct piece piece_of_string(const char *string);
struct piece piece_of_bytes(struct bytes text);
struct piece piece_of_buffer(const struct buffer *buffer);
struct piece piece_of_tree(const json_t *tree);
struct piece piece_of_integer(int64_t integer);
struct piece piece_of_size(size_t size);
struct piece piece_of_real(double real); /* to two places */
struct piece piece_itself(struct piece piece);

/* clang-format off */
#define PIECE(value) _Generic((value), \
    char *: piece_of_string,      const char *: piece_of_string, \
    json_t *: piece_of_tree,      const json_t *: piece_of_tree, \
    struct bytes: piece_of_bytes, struct buffer *: piece_of_buffer, \
    int: piece_of_integer,        long: piece_of_integer,       long long: piece_of_integer, \
    unsigned: piece_of_size,      unsigned long: piece_of_size, \
    double: piece_of_real,        struct piece: piece_itself)(value)
/* clang-format on */

#define PIECES_1(last) PIECE(last)
#define PIECES_2(first, ...) PIECE(first), PIECES_1(__VA_ARGS__)
#define PIECES_3(first, ...) PIECE(first), PIECES_2(__VA_ARGS__)
#define PIECES_4(first, ...) PIECE(first), PIECES_3(__VA_ARGS__)
#define PIECES_5(first, ...) PIECE(first), PIECES_4(__VA_ARGS__)
#define PIECES_6(first, ...) PIECE(first), PIECES_5(__VA_ARGS__)
#define PIECES_7(first, ...) PIECE(first), PIECES_6(__VA_ARGS__)
#define PIECES_8(first, ...) PIECE(first), PIECES_7(__VA_ARGS__)
#define PIECES_9(first, ...) PIECE(first), PIECES_8(__VA_ARGS__)
#define PIECES_10(first, ...) PIECE(first), PIECES_9(__VA_ARGS__)
#define PIECES_11(first, ...) PIECE(first), PIECES_10(__VA_ARGS__)
#define PIECES_N(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, count, ...) PIECES_##count
#define PIECES(...) PIECES_N(__VA_ARGS__, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)

#define TEMPLATE_OF(pattern, ...)                                                                  \
    ((struct filled_pattern){pattern, (struct piece[]){PIECES(__VA_ARGS__)}})
#define TEMPLATE(...) TEMPLATE_OF(__VA_ARGS__, (struct piece){PIECE_END})

#endif
