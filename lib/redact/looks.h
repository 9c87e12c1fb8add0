/* What a piece of text looks like: words, a path, or something drawn at random. ASCII only. */
#ifndef REDACT_LOOKS_H
#define REDACT_LOOKS_H

#include "base/ascii.h"
#include "base/randomness.h"

/* Moves `rest` past the bytes of `set` at its front, but not far. False if there are none. */
bool looks_skip_any(struct bytes *rest, const char *set);

/* What precedes `place` in `text`, but at most `reach` bytes. */
static inline struct bytes looks_before(struct bytes text, const char *place, size_t reach)
{
    return bytes_between((size_t)(place - text.data) > reach ? place - reach : text.data, place);
}

/* The same, and only back to the start of its line. */
struct bytes looks_line_before(struct bytes text, const char *place, size_t reach);

/* The front of `text` that is letters, digits and bytes of `extra`. */
struct bytes looks_take_word(struct bytes text, const char *extra);

/* The same at its end. */
struct bytes looks_last_word(struct bytes text, const char *extra);

/* Whether no letter or digit touches `word`, which is a part of `text`. */
bool looks_apart(struct bytes text, struct bytes word);

/* Whether `word` is among `words`, which are in lower case and have a space on both sides. */
bool looks_listed(struct bytes word, const char *words);

/* Nothing but words that could be spoken, and what separates them. */
bool looks_plain(struct bytes text);

/* Several words, of which one makes them a sentence or a line of code. */
bool looks_like_prose(struct bytes text);

/* Long enough to be a key, with no spaces, and mostly not made of words. */
bool looks_random(struct bytes text);

/* It begins and ends with a capital, as DEPLOY_KEY does. */
static inline bool looks_like_variable(struct bytes text)
{
    return text.size && is_upper(text.data[0]) && is_upper(bytes_end(text)[-1]);
}

/* ASCII text, as against bytes that only happen to be valid. */
bool looks_printable(struct bytes text);

bool looks_numeric(struct bytes text);
bool looks_like_date(struct bytes text);
bool looks_like_path(struct bytes text);

/* The same, with no doubt: it begins as ./a, ~/a or /usr/a does. */
bool looks_like_rooted_path(struct bytes text);
bool looks_like_file_extension(struct bytes word);

/* A UUID, or as many hex digits as a common hash has. */
bool looks_like_id(struct bytes text);

/* An id, or text with a stretch that only a generator makes. mcp-k8s-v2 is random, and no key. */
bool looks_like_key(struct bytes text);

/* The name of a variable, such as E2B_API_KEY. */
bool looks_like_variable_name(struct bytes text);

#endif
