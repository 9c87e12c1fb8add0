#include "seal/proof.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"

enum {
    LINE_LIMIT = 1024,
};

static const char *const headings[] = {"Failed", "Proved", "Not proved"};

void proof_add(struct proof *proof, enum proof_part part, const char *format, ...)
{
    struct buffer *section = &proof->sections[part];
    char line[LINE_LIMIT];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    buffer_add_string(section, "  ");
    escape_terminal(section, bytes_of(line));
    buffer_add_byte(section, '\n');
}

void proof_write(struct buffer *out, const struct proof *proof)
{
    if (proof_failed(proof))
        buffer_add_string(out, "NOT VERIFIED\n");
    else
        buffer_add_string(out, proof->is_partial ? "VERIFIED IN PART\n" : "VERIFIED\n");

    for (size_t part = 0; part < PROOF_COUNT; part++) {
        if (proof->sections[part].size == 0)
            continue;

        buffer_printf(out, "\n%s\n", headings[part]);
        buffer_add(out, buffer_bytes(&proof->sections[part]));
    }
}

void proof_free(struct proof *proof)
{
    for (size_t part = 0; part < PROOF_COUNT; part++)
        buffer_free(&proof->sections[part]);
}
