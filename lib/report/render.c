#include "report/render.h"

#include "base/file.h"
#include "base/memory.h"
#include "report/model.h"
#include "step/vocabulary.h"

static void render_json(struct buffer *out, const json_t *report,
                        const struct report_options *options)
{
    (void)options;
    tree_write(out, report, 2);
    buffer_add_byte(out, '\n');
}

const char *const report_formats[] = {"text", "md", "html", "json", "sarif", NULL};

/* In the order of report_formats. */
static const struct report_format {
    renderer *render;
    bool lists_folded; /* even without --all */
} renderers[] = {
    {render_text, false}, {render_markdown, false}, {render_html, true},
    {render_json, false}, {render_sarif, false},
};

_Static_assert(COUNT_OF(renderers) + 1 == COUNT_OF(report_formats), "each format has a renderer");

static const struct report_format *renderer_for(const struct report_options *options)
{
    unsigned index = vocabulary_find(report_formats, bytes_of(options->format));

    return &renderers[index < COUNT_OF(renderers) ? index : 0];
}

void report_render(struct buffer *out, const json_t *report, const struct report_options *options)
{
    renderer_for(options)->render(out, report, options);
}

bool report_lists_folded(const struct report_options *options)
{
    return options->all || renderer_for(options)->lists_folded;
}

unsigned report_stages(const struct report_options *options)
{
    return REPORT_STAGES | (report_lists_folded(options) ? 0U : STAGE_TALLY);
}

struct printer {
    struct sink sink;
    struct sink *model;
    json_t *document;
    renderer *render;
    const struct report_options *options;
    FILE *stream;
    enum status *status; /* may be NULL */
    struct error *error;
};

static void printer_put(struct sink *sink, struct step *step)
{
    sink_put(((struct printer *)sink)->model, step);
}

static void printer_close(struct sink *sink)
{
    struct printer *printer = (struct printer *)sink;
    struct buffer out = {0};

    sink_close(printer->model);

    if (!error_is_set(printer->error)) {
        printer->render(&out, printer->document, printer->options);
        if (file_print(printer->stream, buffer_bytes(&out), printer->error) && printer->status)
            *printer->status = report_status(printer->document);
    }

    buffer_free(&out);
    json_decref(printer->document);
    free(printer);
}

static struct printer *printer_new(renderer *render, FILE *stream, struct error *error)
{
    struct printer *printer = memory_new(sizeof *printer);

    *printer = (struct printer){
        {printer_put, printer_close}, .render = render, .stream = stream, .error = error};
    return printer;
}

struct sink *report_new(const struct report_options *options, FILE *stream, enum status *status,
                        struct error *error)
{
    struct printer *printer = printer_new(report_render, stream, error);

    *status = STATUS_TROUBLE;
    printer->options = options;
    printer->status = status;
    printer->model = report_model_new(report_lists_folded(options), &printer->document);
    return &printer->sink;
}

struct sink *findings_sarif_new(FILE *stream, struct error *error)
{
    struct printer *printer = printer_new(render_sarif_findings, stream, error);

    printer->model = report_model_for_check(&printer->document);
    return &printer->sink;
}
