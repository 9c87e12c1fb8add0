/* Teaches a scrubber the credentials in what a server is given. */
#ifndef CAPTURE_RUN_CREDENTIALS_H
#define CAPTURE_RUN_CREDENTIALS_H

#include "capture/run/scrubber.h"
#include "mcpsift/options.h"
#include "redact/parts.h"

/* False if the value is plainly no secret. */
bool credentials_add_variable(struct scrubber *scrubber, struct bytes name, struct bytes value);

/* Inherited variables, as `environ` has them. */
void credentials_add_environment(struct scrubber *scrubber, char *const *settings);

void credentials_add_command(struct scrubber *scrubber, const struct words *command);
void credentials_add_url(struct scrubber *scrubber, struct bytes url);

/* The value of an HTTP header and its parts, unless the header is known to hold no secret. */
void credentials_add_header(struct scrubber *scrubber, struct bytes name, struct bytes value);

#endif
