/* The secrets that the recorder gave to the server, which a run directory keeps in files. */
#ifndef ASSEMBLE_SYSTEM_PLANTED_H
#define ASSEMBLE_SYSTEM_PLANTED_H

#include "mcpsift/bytes.h"

struct system;

/* Learns the stand-ins for --secret, and keeps the decoys. A missing file is a gap. */
void planted_load(struct system *system);

/* Learns bytes that were read from a file, `offset` bytes after the first. */
void planted_take_read(struct system *system, struct bytes path, struct bytes data, size_t offset);

/* Learns a decoy's bytes as it is opened, since a log does not show those that are mapped. */
void planted_take_open(struct system *system, struct bytes path);

#endif
