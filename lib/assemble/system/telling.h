/*
 * Whether bytes that two texts share show that one was copied from the other. Setting names, paths,
 * addresses and the armour of a key are in many texts that have nothing to do with each other.
 */
#ifndef ASSEMBLE_SYSTEM_TELLING_H
#define ASSEMBLE_SYSTEM_TELLING_H

#include "mcpsift/bytes.h"

/* `shared` is a part of `file`. */
bool is_telling(struct bytes file, struct bytes shared);

#endif
