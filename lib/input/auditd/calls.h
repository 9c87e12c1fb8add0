/* What the system calls in an audit log did. */
#ifndef INPUT_AUDITD_CALLS_H
#define INPUT_AUDITD_CALLS_H

#include "input/auditd/fields.h"

enum audit_reading {
    AUDIT_READ,
    AUDIT_OF_NO_INTEREST,
    AUDIT_INCOMPLETE, /* the record that names the call's target is missing */
    AUDIT_UNKNOWN,
};

/* Fills in `event`, and the aspect that the call shows. New text goes to `arena`. */
enum audit_reading audit_call_decode(const struct audit_fields *fields, struct arena *arena,
                                     struct system_event *event, enum aspect *aspect);

#endif
