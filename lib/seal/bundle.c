#include "seal/bundle.h"

#include "mcpsift/pipeline.h"
#include "report/model.h"
#include "report/render.h"

enum {
    DIGEST_DIGITS = 2 * SHA256_DIGEST_LENGTH,
    CHUNK_SIZE = 32 << 10,
};

const char *bundle_path(struct bundle *bundle, const char *name)
{
    return arena_printf(&bundle->arena, "%s/%s", bundle->directory, name).data;
}

const char *bundle_report_name(struct bundle *bundle, const char *format)
{
    return arena_printf(&bundle->arena, "report.%s", strcmp(format, "text") == 0 ? "txt" : format)
        .data;
}

const char *bundle_result_name(enum status result)
{
    static const char *const names[] = {
        [STATUS_CLEAN] = "nothing to review",
        [STATUS_REVIEW] = "something to review",
        [STATUS_INCONCLUSIVE] = "inconclusive",
    };

    return names[result];
}

bool bundle_digest_file(const char *path, struct digest *digest, struct error *error)
{
    FILE *file = fopen(path, "rb");
    char chunk[CHUNK_SIZE];
    struct hasher hasher;

    if (!file)
        return error_set_system(error, "%s", path);

    hasher_begin(&hasher);
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        hasher_add(&hasher, (struct bytes){chunk, size});
    *digest = hasher_end(&hasher);

    bool read = !ferror(file) || error_set_system(error, "%s", path);

    fclose(file);
    return read;
}

static bool is_made_of(struct bytes text, const char *alphabet)
{
    for (size_t index = 0; index < text.size; index++) {
        if (!text.data[index] || !strchr(alphabet, text.data[index]))
            return false;
    }

    return text.size > 0;
}

bool bundle_parse_sums(struct bytes text, struct table *sums)
{
    while (text.size) {
        struct bytes name = bytes_cut(&text, '\n');
        struct bytes digest = bytes_cut(&name, ' ');

        if (digest.size != DIGEST_DIGITS || !is_made_of(digest, "0123456789abcdef") ||
            !bytes_skip(&name, "*") || bytes_starts(name, ".") ||
            !is_made_of(name, "abcdefghijklmnopqrstuvwxyz0123456789.-_") || table_find(sums, name))
            return false;

        table_put(sums, name)->value = (void *)digest.data;
    }

    return true;
}

bool bundle_read_steps(struct bundle *bundle, struct sink *sink, struct error *error)
{
    const char *steps = bundle_path(bundle, BUNDLE_STEPS);

    return pipeline_run(&(struct options){0}, &(struct words){&steps, 1, 1}, 0, sink, error) !=
           STATUS_TROUBLE;
}

bool bundle_build_report(struct bundle *bundle, const struct report_options *options,
                         struct buffer *out, enum status *status, struct error *error)
{
    json_t *document = NULL;

    buffer_clear(out);
    if (bundle_read_steps(bundle, report_model_new(report_lists_folded(options), &document),
                          error)) {
        report_render(out, document, options);
        *status = report_status(document);
    }

    json_decref(document);
    return !error_is_set(error);
}
