/* Source code that stands where a secret could, as in `token = getToken()`. */
#ifndef REDACT_CODE_H
#define REDACT_CODE_H

#include "mcpsift/bytes.h"

/*
 * Whether the unquoted `value` of `name` is a call, an element or a member. `is_spaced` says that
 * they are joined as code joins them, and not as NAME=value.
 */
bool code_is_expression(struct bytes name, struct bytes value, bool is_spaced);

/*
 * Whether all of `value` is names, members, calls and elements, as no generated password is. After
 * NAME=, `is_variable`, only code that reads the environment counts.
 */
bool code_is_well_formed(struct bytes value, bool is_variable);

/* Whether `value` could itself be the name of a secret, such as `userPassword`. */
bool code_is_secret_variable(struct bytes value);

#endif
