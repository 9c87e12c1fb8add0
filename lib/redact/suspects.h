/* Values that are secret because of what they are called, if they look the part. */
#ifndef REDACT_SUSPECTS_H
#define REDACT_SUSPECTS_H

#include "redact/marks.h"
#include "redact/names.h"

/* Marks `value`, a part of `text`, if it fits the secrecy. A scheme such as "Bearer" is kept. */
struct mark *suspects_mark(struct marks *marks, struct bytes text, struct bytes value,
                           struct secrecy secrecy);

/*
 * The same where the text may be code or a manual. An ordinary word then goes only from this
 * place, since one mistake would otherwise take it from the whole report.
 */
struct mark *suspects_mark_guess(struct marks *marks, struct bytes text, struct bytes value,
                                 struct secrecy secrecy);

/* What is written in place of a secret, such as `$TOKEN`, `<password>`, `****` or `none`. */
bool suspects_is_stand_in(struct bytes value);

/* A default such as `postgres`, or a word that most recordings have. */
bool suspects_is_common(struct bytes value);

/* Whether `word` is an HTTP authentication scheme. */
bool suspects_is_scheme(struct bytes word);

#endif
