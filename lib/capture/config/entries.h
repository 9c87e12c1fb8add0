/*
 * Files that describe a server in terms of their own. Each function returns false if the file is
 * not of its kind, and otherwise adds entries of the usual form to `servers`, with nothing left to
 * fill in. `given` has the variables that the user gave.
 */
#ifndef CAPTURE_CONFIG_ENTRIES_H
#define CAPTURE_CONFIG_ENTRIES_H

#include "json/document.h"

/* Two more keys of such an entry: the names of secret variables, and that a command has a URL. */
#define CONFIG_SECRETS "mcpsift.secrets"
#define CONFIG_LISTENS "mcpsift.listens"

/* What `codex mcp list --json` or `codex mcp get NAME --json` prints. */
bool entries_from_codex(json_t *root, const json_t *given, json_t *servers);

/* The MCP registry's server.json. `wanted` may be NULL, or one of its ways to run. */
bool entries_from_registry(const struct document *document, const json_t *given, const char *wanted,
                           json_t *servers, struct error *error);

#endif
