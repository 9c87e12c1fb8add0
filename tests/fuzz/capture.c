/* What capture itself parses: trace lines, URLs, headers, secrets, placeholders and contracts. */
#include "base/url.h"
#include "capture/http/headers.h"
#include "capture/made_up/offers.h"
#include "capture/process/tracer.h"
#include "capture/run/scrubber.h"
#include "capture/task/placeholders.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_text(struct bytes text)
{
    struct scrubber *scrubber = scrubber_new();
    struct tracer tracer = {0};
    struct buffer copy = {0};
    struct bytes name;
    struct bytes value;

    for (struct bytes rest = bytes_head(text, 512); rest.size;) {
        struct bytes line = bytes_cut(&rest, '\n');
        struct url url = url_split(line);

        url_is_web(&url);
        tracer_take(&tracer, line);
        credentials_add_url(scrubber, line);
        if (header_split(line, &name, &value))
            credentials_add_header(scrubber, name, value);
    }

    scrubber_add(scrubber, BYTES("NAME"), bytes_head(text, 64));
    buffer_set(&copy, text);
    scrubber_apply(scrubber, copy.data, copy.size);
    buffer_free(&copy);
    scrubber_free(scrubber);
}

static void try_tree(json_t *value)
{
    struct arena arena = {0};
    struct words headers = {0};
    struct error error = {0};
    json_t *names = json_pack("{s[O]}", "a", value);

    json_decref(draft_task(value));
    json_decref(placeholders_fill(value, names, &error));
    headers_add_mirrors(&headers, &arena, value, json_object_get(value, "tools"));

    json_decref(names);
    free(headers.items);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes text = {(const char *)data, size};
    json_t *value = tree_parse(text);

    try_text(text);
    if (value)
        try_tree(value);

    json_decref(value);
    return 0;
}
