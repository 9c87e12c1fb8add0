/* Applying the rules to recordings and printing the findings. */
#ifndef MCPSIFT_CHECK_H
#define MCPSIFT_CHECK_H

#include <stdio.h>

#include "mcpsift/error.h"
#include "mcpsift/options.h"

/*
 * `format` is "text", "json", "sarif" or "steps". Returns STATUS_REVIEW if there was an error or a
 * warning, and otherwise STATUS_INCONCLUSIVE if some run cannot pass.
 */
enum status check_run(const struct options *options, const char *format,
                      const struct words *operands, FILE *out, struct error *error);

/* Explains every rule, at the level that the options' policy gives it, as "text" or "json". */
enum status check_list(const struct options *options, const char *format, FILE *out,
                       struct error *error);

#endif
