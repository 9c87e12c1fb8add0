/* The first line is a schema and each later line a value, checked under both default dialects. */
#include <stdlib.h>

#include "judge/schema/schema.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void validate_lines(struct bytes rest, enum schema_dialect dialect)
{
    struct schema *schema = schema_new(bytes_cut(&rest, '\n'), dialect);
    struct wire_scanner scanner = {0};
    struct schema_report report = {0};

    while (rest.size) {
        const struct wire *value = wire_parse(&scanner, bytes_cut(&rest, '\n'));

        /* A value that does not pass must be told where and why. */
        if (value && schema_validate(schema, value, &report) != SCHEMA_VALID &&
            (!report.path.size || !report.reason.size))
            abort();
    }

    schema_report_free(&report);
    wire_scanner_free(&scanner);
    schema_free(schema);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    validate_lines((struct bytes){(const char *)data, size}, SCHEMA_2020_12);
    validate_lines((struct bytes){(const char *)data, size}, SCHEMA_DRAFT_07);
    return 0;
}
