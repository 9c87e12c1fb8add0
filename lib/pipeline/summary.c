/* From each audit to its row, one at a time. */
#include "mcpsift/summary.h"

#include <unistd.h>

#include "base/file.h"
#include "judge/policy.h"

#include "mcpsift/pipeline.h"
#include "mcpsift/report.h"
#include "pipeline/summary_site.h"
#include "report/model.h"
#include "report/summary/view.h"
#include "step/vocabulary.h"
#include "json/document.h"
#include "json/tree.h"
#include "json/wire.h"

enum {
    REPORT_VERSION = 1,
};

const char *const summary_formats[] = {"text", "md", "html", "json", "csv", NULL};

/* In the order of summary_formats. */
static void (*const writers[])(struct roster *roster, struct page *page, bool all) = {
    summary_write_text, summary_write_markdown, summary_write_html,
    summary_write_json, summary_write_csv,
};

_Static_assert(COUNT_OF(writers) + 1 == COUNT_OF(summary_formats), "each format has a writer");

struct summariser {
    const struct summary_options *options;
    const struct options *analysis;
    struct audit_operands operands;
    struct roster roster;
    struct site site;

    struct buffer text;
    struct wire_scanner scanner;
};

static void add_report(struct summariser *summariser, const struct audit_operand *operand,
                       const json_t *report)
{
    json_t *row = row_of_report(audit_operands_name(&summariser->operands, operand->path), report);

    if (summariser->site.directory)
        site_add_page(&summariser->site, row, report, summariser->roster.error);
    else
        site_link_in_place(row, operand);

    roster_add(&summariser->roster, row);
    json_decref(row);
}

static void add_without_report(struct summariser *summariser, const struct audit_operand *operand,
                               enum row_result result, struct bytes why)
{
    json_t *row =
        row_without_report(audit_operands_name(&summariser->operands, operand->path), result, why);

    roster_add(&summariser->roster, row);
    json_decref(row);
}

/* JSON reports */

static bool check_report(const struct wire *report, const char *path, struct error *error)
{
    int64_t version;

    if (!wire_integer(wire_get(report, "mcpsift_report"), &version) ||
        !wire_get(wire_get(report, "result"), "status"))
        return error_set(error, "%s: not a report; mcpsift report --format json writes one", path);

    return version <= REPORT_VERSION ||
           error_set(error, "%s: this report needs a later version of mcpsift", path);
}

/* Trees cost far more than scanning does, and most of a report is the evidence of its calls. */
static json_t *tree_for_row(const struct wire *report)
{
    json_t *tree = json_object();
    json_t *calls = json_array();

    for (const char *const *key = row_sources; *key; key++) {
        if (wire_get(report, *key))
            json_object_set_new(tree, *key, tree_from_wire(wire_get(report, *key)));
    }

    WIRE_EACH_ELEMENT (call, wire_get(report, "calls")) {
        json_t *members = json_object();

        for (const char *const *key = row_call_sources; *key; key++) {
            if (wire_get(call, *key))
                json_object_set_new(members, *key, tree_from_wire(wire_get(call, *key)));
        }
        json_array_append_new(calls, members);
    }

    json_object_set_new(tree, "calls", calls);
    return tree;
}

static void read_reports(struct summariser *summariser, const struct audit_operand *operand,
                         struct error *error)
{
    const char *path = operand->path;

    if (!file_read(strcmp(path, "-") ? path : "/dev/stdin", WIRE_SIZE_LIMIT, &summariser->text,
                   error))
        return;

    struct bytes rest = buffer_bytes(&summariser->text);

    bytes_skip(&rest, "\xEF\xBB\xBF");
    do {
        size_t stop;

        if (wire_scan(&summariser->scanner, rest, &stop) != WIRE_OK) {
            error_set(error, "%s: empty, cut short or not JSON", path);
            return;
        }

        const struct wire *value = summariser->scanner.values;

        if (!check_report(value, path, error))
            return;

        json_t *report = summariser->site.directory ? tree_from_wire(value) : tree_for_row(value);

        add_report(summariser, operand, report);
        json_decref(report);
        rest = bytes_trim(bytes_from(rest, stop));
    } while (rest.size);
}

/* Other audits */

static void read_runs(struct summariser *summariser, const struct audit_operand *operand,
                      struct error *error)
{
    const char *path = operand->path;
    struct report_options page = {.format = summariser->site.directory ? "html" : "json"};
    bool is_sealed = operand->form == AUDIT_BUNDLE;
    json_t *report = NULL;

    /* A bundle's steps were judged by its signer, and its row is what was signed. */
    pipeline_run(is_sealed ? &(struct options){0} : summariser->analysis,
                 &(struct words){&path, 1, 1}, is_sealed ? 0 : report_stages(&page),
                 report_model_new(true, &report), error);

    if (!error_is_set(error))
        add_report(summariser, operand, report);
    json_decref(report);
}

static void read_failure(struct summariser *summariser, const struct audit_operand *operand,
                         struct error *error)
{
    struct buffer *text = &summariser->text;

    buffer_clear(text);
    buffer_printf(text, "%s/" AUDIT_FAILURE_FILE, operand->path);

    struct document *failure = document_load(buffer_string(text), error);

    if (!failure)
        return;

    buffer_set(text, BYTES("Nothing was recorded: "));
    buffer_add(text, tree_get_text(document_root(failure), "message"));
    add_without_report(summariser, operand, ROW_INCONCLUSIVE, buffer_bytes(text));
    document_free(failure);
}

static void (*const readers[])(struct summariser *, const struct audit_operand *,
                               struct error *) = {
    [AUDIT_RECORDINGS] = read_runs,
    [AUDIT_REPORTS] = read_reports,
    [AUDIT_BUNDLE] = read_runs,
    [AUDIT_FAILURE] = read_failure,
};

/* The reason is only told, since it names the user's own paths and the row may be published. */
static void read_audit(struct summariser *summariser, const struct audit_operand *operand)
{
    const struct summary_options *options = summariser->options;
    struct error failure = {0};

    readers[operand->form](summariser, operand, &failure);
    if (!error_is_set(&failure))
        return;

    if (options->tell)
        options->tell(options->listener, failure.message);
    add_without_report(summariser, operand, ROW_UNREADABLE, BYTES("It could not be read."));
}

static void write_summary(struct roster *roster, const struct summary_options *options,
                          FILE *stream)
{
    unsigned index = vocabulary_find(summary_formats, bytes_of(options->format));
    struct page page = {stream, roster->error, options->color};

    writers[index < COUNT_OF(writers) ? index : 0](roster, &page, options->all);
    page_finish(&page);
}

static void summarise(struct summariser *summariser, FILE *stream, struct error *error)
{
    const struct audit_operands *operands = &summariser->operands;

    for (size_t index = 0; index < operands->count && !error_is_set(error); index++)
        read_audit(summariser, &operands->items[index]);

    if (!error_is_set(error))
        roster_complete(&summariser->roster);
    if (!error_is_set(error) && summariser->site.directory)
        site_add_index(&summariser->site, &summariser->roster, summariser->options->all);
    if (!error_is_set(error))
        write_summary(&summariser->roster, summariser->options, stream);
}

enum status summary_run(const struct summary_options *options, const struct options *analysis,
                        const struct words *operands, FILE *stream, struct error *error)
{
    struct summariser summariser = {options, analysis, .site = {options->site}};

    if (!operands->count && isatty(STDIN_FILENO))
        error_set(error, "name some audits, reports or bundles; --help says more");
    if (!operands->count)
        audit_operands_add(&summariser.operands, "-");
    for (size_t index = 0; index < operands->count; index++)
        audit_operands_add(&summariser.operands, operands->items[index]);

    /* A mistake in it is told once, and not for each audit. */
    if (analysis->context.policy)
        policy_free(policy_load(analysis->context.policy, error));

    if (!error_is_set(error) && roster_open(&summariser.roster, error) &&
        (!options->site || site_open(&summariser.site, error)))
        summarise(&summariser, stream, error);

    enum status status = row_results[roster_result(&summariser.roster)].status;

    roster_close(&summariser.roster);
    site_free(&summariser.site);
    audit_operands_free(&summariser.operands);
    buffer_free(&summariser.text);
    wire_scanner_free(&summariser.scanner);
    return error_is_set(error) ? STATUS_TROUBLE : status;
}
