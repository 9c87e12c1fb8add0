/*
 * The inner loop of the scanner: passing over the ordinary part of a string. That is printable
 * ASCII and the escapes \" \\ \n \r \t. Most of a transcript's bytes go through here.
 */
#ifndef JSON_PLAIN_H
#define JSON_PLAIN_H

#include <stdbool.h>

/*
 * Returns the first place that is not ordinary: a closing quote, the backslash of another escape,
 * some other byte, or `end`. Sets `escaped` if it met an escape, and never clears it.
 */
typedef const char *plain_skipper(const char *text, const char *end, bool *escaped);

/* Every way that this processor can do it, the fastest first. Ends with NULL. */
plain_skipper *const *plain_skippers(void);

#endif
