/*
 * validate [--draft-07] SCHEMA FILE
 *
 * For tests: checks each JSON value in FILE, a document or JSON Lines, against SCHEMA. Prints
 * "FILE:LINE: invalid: ..." or "FILE:LINE: undecided: ..." for each that does not pass, and then
 * exits 1. An unknown keyword counts as undecided. Exits 2 if there is nothing to check.
 */
#include "base/file.h"
#include "judge/schema/schema.h"

/* Returns whether the value passes. */
static bool check_value(struct schema *schema, const struct wire *value, const char *name,
                        size_t line)
{
    struct schema_report report = {0};
    enum schema_verdict verdict = schema_validate(schema, value, &report);

    if (verdict != SCHEMA_VALID)
        printf("%s:%zu: %s: %s %s\n", name, line,
               verdict == SCHEMA_INVALID ? "invalid" : "undecided", buffer_string(&report.path),
               buffer_string(&report.reason));
    else if (report.unknown_keyword.data)
        printf("%s:%zu: undecided: unknown keyword %.*s\n", name, line,
               BYTES_PRINTF(report.unknown_keyword));

    bool passes = verdict == SCHEMA_VALID && !report.unknown_keyword.data;

    schema_report_free(&report);
    return passes;
}

static enum status check_values(struct schema *schema, struct bytes text, const char *name)
{
    struct wire_scanner scanner = {0};
    struct bytes rest = bytes_trim(text);
    const char *counted = text.data;
    enum status status = STATUS_CLEAN;
    size_t line = 1;

    do {
        size_t stop;

        for (; counted < rest.data; counted++)
            line += *counted == '\n';

        if (wire_scan(&scanner, rest, &stop) != WIRE_OK) {
            fprintf(stderr, "%s:%zu: not JSON\n", name, line);
            status = STATUS_TROUBLE;
            break;
        }

        if (!check_value(schema, scanner.values, name, line))
            status = STATUS_REVIEW;

        rest = bytes_trim(bytes_from(rest, stop));
    } while (rest.size);

    wire_scanner_free(&scanner);
    return status;
}

int main(int argc, char **argv)
{
    bool is_draft_07 = argc == 4 && strcmp(argv[1], "--draft-07") == 0;
    struct buffer source = {0};
    struct buffer values = {0};
    struct error error = {0};
    enum status status = STATUS_TROUBLE;

    if (argc != 3 + is_draft_07) {
        error_set(&error, "usage: validate [--draft-07] SCHEMA FILE");
    } else if (file_read(argv[argc - 2], SCHEMA_SIZE_LIMIT, &source, &error) &&
               file_read(argv[argc - 1], WIRE_SIZE_LIMIT, &values, &error)) {
        struct schema *schema =
            schema_new(buffer_bytes(&source), is_draft_07 ? SCHEMA_DRAFT_07 : SCHEMA_2020_12);

        status = check_values(schema, buffer_bytes(&values), argv[argc - 1]);
        schema_free(schema);
    }

    if (error_is_set(&error))
        fprintf(stderr, "%s\n", error.message);

    buffer_free(&source);
    buffer_free(&values);
    return (int)status;
}
