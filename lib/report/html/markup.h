/* Writing HTML so that recorded text stays text. */
#ifndef REPORT_HTML_MARKUP_H
#define REPORT_HTML_MARKUP_H

#include "report/document.h"
#include "json/tree.h"

/* A page that is being written. */
struct html {
    struct buffer *out;
    const json_t *report;
    bool all;
    json_t *groups; /* see report/document.h */
    json_t *by_id;
    struct buffer visible; /* for html_write alone */
    struct buffer draft;   /* for its callers */
};

/*
 * Appends markup, in which each of these takes an argument and escapes it. The markup itself is
 * always a literal, and its attributes are quoted.
 *
 *   {s}  const char *        {i}  size_t
 *   {b}  struct bytes        {f}  double, to two places
 *   {j}  const json_t *: a string or an integer, and nothing for anything else
 *   {k}  const json_t *, const char *: that object's member, as {j}
 */
void html_write(struct html *html, const char *markup, ...);

/* Writes `markup` with its one {j}, if the object has that member and it is not empty. */
void html_write_member(struct html *html, const char *markup, const json_t *object,
                       const char *key);

/* Writes `markup` with its one {j} for each element of that member. */
void html_write_each(struct html *html, const char *markup, const json_t *object, const char *key);

/* Writes that member's recorded lines as a block, if it has any. */
void html_quote(struct html *html, const json_t *object, const char *key);

/* The number of elements in a member. */
size_t html_size(const json_t *object, const char *key);

/* The style class for a verdict, outcome, level, status or extent: good, fair, bad or calm. */
const char *html_tone(struct bytes word);

#endif
