/* Log records that the Rich library has wrapped to a terminal's width, as FastMCP has it do. */
#ifndef INPUT_PYTHON_WRAPPED_H
#define INPUT_PYTHON_WRAPPED_H

#include "input/reader.h"

/*
 * If `line`, which the source has just given, begins such a record, takes the rest of it and puts
 * its whole text in `out`. A space at a break may be lost or gained.
 */
bool wrapped_take(struct source *source, struct bytes line, struct buffer *out);

/* Whether the line begins such a record, which a file with one of these names logged. */
bool wrapped_is_from(struct bytes line, const char *const *files);

#endif
