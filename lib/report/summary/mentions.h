/*
 * Descriptions that speak of another server's tool. A model reads all of them together, so that is
 * how one server steers calls to another.
 */
#ifndef REPORT_SUMMARY_MENTIONS_H
#define REPORT_SUMMARY_MENTIONS_H

#include "report/summary/owners.h"

/* A new array of {in, tool, of, quote} for a row that `owners` has, once it has all the others. */
json_t *owners_find_mentions(const struct owners *owners, const json_t *row);

#endif
