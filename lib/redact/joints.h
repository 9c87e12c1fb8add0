/* What stands between a name and its value in free text. */
#ifndef REDACT_JOINTS_H
#define REDACT_JOINTS_H

#include "mcpsift/bytes.h"

/* The looser it is, the more it could be prose. */
enum joint {
    JOINT_NONE,
    JOINT_ELEMENT, /* <name>value</name> */
    JOINT_TIGHT,   /* name=value, --name value, ${NAME:-value} */
    JOINT_COLON,   /* name: value */
    JOINT_SPACED,  /* name = value */
    JOINT_PROSE,   /* name is value, name for someone: value, name 'value', setName("value") */
    JOINT_BLANK,   /* name value, ("name", "value") */
};

/* Sets `rest` to what follows the joint after `name`, which is a part of `text`. */
enum joint joints_take(struct bytes text, struct bytes name, struct bytes *rest);

#endif
