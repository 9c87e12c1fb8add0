/* The living descendants of a process, as /proc shows them. */
#ifndef CAPTURE_PROCESS_FAMILY_H
#define CAPTURE_PROCESS_FAMILY_H

#include <stddef.h>
#include <sys/types.h>

/* Sends the signal, which may be 0, to each descendant that is not spared. Returns how many. */
size_t family_signal(pid_t ancestor, int signal, const pid_t *spared, size_t spared_count);

#endif
