/* What stands around an at sign: the password in a URL, and e-mail addresses. */
#ifndef REDACT_ADDRESSES_H
#define REDACT_ADDRESSES_H

#include "redact/marks.h"

/* The USER:PASSWORD at the front of `rest`, which follows a URL's "://". Absent if it has none. */
struct bytes addresses_user_info(struct bytes rest);

/* `place` is at "://". Returns the end of the user and password, or `place` if there are none. */
const char *addresses_mark_url(struct marks *marks, struct bytes text, const char *place);

/* `place` is at "@". Returns where the next address may begin. */
const char *addresses_mark_at_sign(struct marks *marks, struct bytes text, const char *place);

#endif
