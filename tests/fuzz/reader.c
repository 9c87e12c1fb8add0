/*
 * Any recording through every stage. FORMAT in the environment names the reader; without it, the
 * format is recognised, which also reaches the decoders. Every line that comes out must be JSON
 * that jansson accepts.
 */
#include <jansson.h>

#include "../support/recording.h"
#include "mcpsift/pipeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require_json(struct bytes line)
{
    json_error_t fault;
    json_t *step =
        json_loadb(line.data, line.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &fault);

    if (!step && json_error_code(&fault) != json_error_null_byte_in_key &&
        json_error_code(&fault) != json_error_numeric_overflow) {
        fprintf(stderr, "%s: %.*s\n", fault.text, BYTES_PRINTF(line));
        abort();
    }
    json_decref(step);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *format = getenv("FORMAT");
    unsigned stages = 0;
    struct buffer steps = {0};

    /* Setting up the later stages costs more than reading most inputs. */
    if (size % 8 == 0 || bytes_is(bytes_of(format), "steps"))
        stages |= STAGE_EFFECTS | STAGE_CAUSES | STAGE_CHECK;
    if (size % 32 == 0)
        stages |= STAGE_REDACT;

    recording_read((struct bytes){(const char *)data, size}, format && *format ? format : NULL,
                   stages, collector_new(&steps));
    for (struct bytes rest = buffer_bytes(&steps); rest.size;)
        require_json(bytes_cut(&rest, '\n'));

    buffer_free(&steps);
    return 0;
}
