/* A file of variables, such as .env, as VS Code reads it. */
#ifndef CAPTURE_CONFIG_ENV_FILE_H
#define CAPTURE_CONFIG_ENV_FILE_H

#include "mcpsift/error.h"
#include "json/tree.h"

/* A new object of names and values, or NULL with `error` set. */
json_t *env_file_read(const char *path, struct error *error);

#endif
