#include "input/common/head.h"

#include "input/common/mend.h"

enum {
    SAMPLE_LIMIT = 64,
    FITS_PER_BARE_MESSAGE = 3,
};

struct head_sample {
    struct bytes rest;
    struct wire_scanner scanner;
    struct buffer mended;
    size_t attempts;
};

static void sample_free(struct head_sample *sample)
{
    wire_scanner_free(&sample->scanner);
    buffer_free(&sample->mended);
}

/* The next object or array that starts a line, as far as it is valid, or NULL. */
static const struct wire *sample_next(struct head_sample *sample)
{
    while ((sample->rest = bytes_trim(sample->rest)).size && sample->attempts < SAMPLE_LIMIT) {
        struct bytes text = sample->rest;
        size_t stop;

        bytes_cut(&sample->rest, '\n');
        if (!bytes_starts(text, "{") && !bytes_starts(text, "["))
            continue;

        enum wire_status status = wire_scan(&sample->scanner, text, &stop);

        sample->attempts++;
        if (status == WIRE_OK || status == WIRE_CUT)
            sample->rest = bytes_from(text, stop);
        if (status == WIRE_OK)
            return sample->scanner.values;

        /* The scanner stops after the bracket that nests too deeply. */
        if (!mend_cut_json(&sample->mended, bytes_head(text, stop - (status == WIRE_PAST_LIMIT))))
            continue;

        const struct wire *start = wire_parse(&sample->scanner, buffer_bytes(&sample->mended));

        if (start && start->count)
            return start;
    }
    return NULL;
}

struct head_tally {
    size_t fitting;
    size_t bare;
};

static void tally_record(struct head_tally *tally, const struct wire *record,
                         bool (*fits)(const struct wire *record))
{
    if (fits(record))
        tally->fitting++;
    else if (wire_get(record, "jsonrpc"))
        tally->bare++;
}

bool head_has_records(struct bytes head, bool (*fits)(const struct wire *record))
{
    struct head_sample sample = {.rest = head};
    struct head_tally tally = {0};

    for (const struct wire *value; (value = sample_next(&sample));) {
        tally_record(&tally, value, fits);
        WIRE_EACH_ELEMENT (element, value)
            tally_record(&tally, element, fits);
    }
    sample_free(&sample);
    return tally.fitting > FITS_PER_BARE_MESSAGE * tally.bare;
}

bool head_opens_with(struct bytes head, bool (*fits)(const struct wire *record))
{
    struct head_sample sample = {.rest = head};
    const struct wire *first = sample_next(&sample);
    bool found = wire_type_of(first) == WIRE_OBJECT && fits(first);

    sample_free(&sample);
    return found;
}

bool head_has_lines(struct bytes head, bool (*fits)(struct bytes line))
{
    struct head_tally tally = {0};

    while (head.size) {
        struct bytes line = bytes_trim(bytes_cut(&head, '\n'));

        if (bytes_starts(line, "{"))
            tally.bare += bytes_contains(line, "\"jsonrpc\"");
        else
            tally.fitting += fits(line);
    }
    return tally.fitting > tally.bare;
}
