#include "assemble/system/flows.h"

#include "base/forms.h"
#include "base/memory.h"

enum {
    WHOLE_SIZE = 64 << 10,
    SAMPLE_SIZE = 2 << 10,
    PIECE_SIZE = 64 << 10,
    PIECE_OVERLAP = 512,
};

enum store_kind {
    STORE_GIVEN,
    STORE_SECRETS,
    STORE_HIDDEN,
    STORE_SAMPLES,
    STORE_COUNT,
};

/* Ordinary files are read and returned all day, so they are only sampled. */
static const struct store_settings settings[STORE_COUNT] = {
    [STORE_GIVEN] = {FLOW_SHORTEST, SIZE_MAX, SIZE_MAX, true},
    [STORE_SECRETS] = {FLOW_SHORTEST, SIZE_MAX, 2 << 20, false},
    [STORE_HIDDEN] = {FLOW_SHORTEST, SIZE_MAX, 2 << 20, false},
    [STORE_SAMPLES] = {24, 512, 256 << 10, false},
};

/* More may be read than is remembered here, since redaction learns its values too. */
static const struct {
    enum store_kind store;
    size_t remembered;
    size_t allowance;
} sorts[] = {
    [SORT_INSTALLED] = {STORE_SAMPLES, 0, 0},
    [SORT_CODE] = {STORE_SAMPLES, SAMPLE_SIZE, SAMPLE_SIZE},
    [SORT_ORDINARY] = {STORE_SAMPLES, SAMPLE_SIZE, SAMPLE_SIZE},
    [SORT_SETTINGS] = {STORE_SAMPLES, SAMPLE_SIZE, WHOLE_SIZE},
    [SORT_HIDDEN] = {STORE_HIDDEN, WHOLE_SIZE, WHOLE_SIZE},
    [SORT_SECRETS] = {STORE_SECRETS, WHOLE_SIZE, 1 << 20},
};

struct flows {
    struct store stores[STORE_COUNT];
    struct form_reader *reader;
    struct store_search search;
};

struct flows *flows_new(void)
{
    struct flows *flows = memory_new(sizeof *flows);

    for (size_t index = 0; index < STORE_COUNT; index++)
        flows->stores[index].settings = &settings[index];
    flows->reader = form_reader_new();
    return flows;
}

void flows_free(struct flows *flows)
{
    for (size_t index = 0; index < STORE_COUNT; index++)
        store_clear(&flows->stores[index]);

    form_reader_free(flows->reader);
    free(flows->search.found.items);
    free(flows);
}

size_t flows_allowance(enum file_sort sort)
{
    return sorts[sort].allowance;
}

bool flows_learn(struct flows *flows, enum file_sort sort, struct bytes path, struct bytes data,
                 struct place at, size_t offset)
{
    struct store *store = &flows->stores[sorts[sort].store];

    if (offset >= sorts[sort].remembered)
        return true;

    bool full = store_is_full(store);

    if (full)
        store_clear(store);
    store_add(store, path, bytes_head(data, sorts[sort].remembered - offset), at, offset > 0);
    return !full || sorts[sort].store == STORE_SAMPLES;
}

void flows_learn_secret(struct flows *flows, struct bytes name, struct bytes value)
{
    struct store *store = &flows->stores[STORE_GIVEN];
    struct bytes head = bytes_head(value, WHOLE_SIZE);
    struct buffer lowered = {0};

    /* A host name loses its case. */
    buffer_add_lower_case(&lowered, head);

    store_add(store, name, head, (struct place){0}, false);
    store_add(store, name, buffer_bytes(&lowered), (struct place){0}, false);
    buffer_free(&lowered);
}

bool flows_is_empty(const struct flows *flows)
{
    for (size_t index = 0; index < STORE_COUNT; index++) {
        if (flows->stores[index].text.size)
            return false;
    }

    return true;
}

const struct flow_list *flows_begin_search(struct flows *flows, struct place sent_at)
{
    flows->search.serial++;
    flows->search.sent_at = sent_at;
    flows->search.found.count = 0;

    return &flows->search.found;
}

static void search_stores(void *owner, struct bytes text, const char *encoding)
{
    struct flows *flows = owner;

    flows->search.encoding = encoding;

    for (size_t index = 0; index < STORE_COUNT; index++)
        store_search(&flows->stores[index], text, &flows->search);
}

void flows_search(struct flows *flows, struct bytes text)
{
    if (flows_is_empty(flows))
        return;

    /* In pieces, since decoding takes several times the room. */
    for (; text.size >= FLOW_SHORTEST; text = bytes_from(text, PIECE_SIZE))
        form_reader_read(flows->reader, bytes_head(text, PIECE_SIZE + PIECE_OVERLAP), search_stores,
                         flows);
}
