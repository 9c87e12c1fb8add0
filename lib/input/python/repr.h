/* What Python prints for a value. */
#ifndef INPUT_PYTHON_REPR_H
#define INPUT_PYTHON_REPR_H

#include "base/buffer.h"

/*
 * Appends the JSON for a pydantic model, given as `Name(a=1, b={'c': None})` or as `a=1 b=2`. Its
 * own fields that are None are left out, as on the wire, but for `id`. False if the text stops
 * early or has something that JSON lacks; what came before is still appended.
 */
bool repr_model_to_json(struct buffer *out, struct bytes text);

/* Appends the bytes of a literal such as `b'a\n'`, given without its `b`, as far as it goes. */
void repr_decode_bytes(struct buffer *out, struct bytes text);

#endif
