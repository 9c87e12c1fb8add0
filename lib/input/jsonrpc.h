/* JSON-RPC with nothing around it: lines, pretty-printed values, one array, or LSP framing. */
#ifndef INPUT_JSONRPC_H
#define INPUT_JSONRPC_H

#include "input/reader.h"

extern const struct format jsonrpc_format;

#endif
