/* YAML in which the lines under a name hold its value, and Kubernetes secrets. */
#ifndef REDACT_YAML_H
#define REDACT_YAML_H

#include "redact/marks.h"
#include "redact/names.h"

void yaml_add_cues(struct cues *cues);

/*
 * `before` is what precedes a name on its line, and `rest` what follows its colon. False if the
 * value is on that line.
 */
bool yaml_mark_block(struct marks *marks, struct bytes text, struct bytes before, struct bytes rest,
                     struct secrecy secrecy);

/* Marks the data of the Kubernetes object that begins at `place`, if that is a secret. */
void yaml_mark_cluster_secret(struct marks *marks, struct bytes text, const char *place);

#endif
