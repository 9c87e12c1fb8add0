#include "report/show/rows.h"

#include <math.h>

#include "base/path.h"
#include "judge/compare/hosts.h"
#include "step/brief.h"

enum {
    OPERATION_COLUMN = ROW_DETAIL_COLUMN + 11,
    TARGET_COLUMN = OPERATION_COLUMN + 8,
    INPUT_SIZE = 160,
    WORD_SIZE = 100,
    COMMAND_SIZE = 200,
    DESCRIPTION_SIZE = 60,
    DIGEST_SIZE = 64,
    DIGEST_SHOWN = 8,
};

void row_begin(struct rows *rows, const struct step *step, size_t column)
{
    double offset = step_real(step, "time", NAN) - rows->first_time;

    if (fabs(offset) < 1e9)
        page_printf(&rows->page, STYLE_DIM, "%9.3f", offset);
    page_pad(&rows->page, column, 1);
}

void row_end(struct rows *rows, struct step *step, const char *field)
{
    page_pad(&rows->page, ROW_PLACE_COLUMN, 2);
    page_add(&rows->page, STYLE_DIM, path_name(step_text(step, field)));
    page_end_line(&rows->page);
}

/* Adds a field's text between two fixed strings, if the step has it. */
static void add_field(struct rows *rows, struct step *step, enum style style, const char *before,
                      const char *field, const char *after)
{
    if (!step_text(step, field).size)
        return;

    buffer_add_string(&rows->page.draft, before);
    buffer_add(&rows->page.draft, step_text(step, field));
    buffer_add_string(&rows->page.draft, after);
    page_add_draft(&rows->page, style);
}

/* A random label in a host's name can hold a secret, wherever that name is quoted. */
static void shorten_hosts(struct buffer *draft, struct step *step)
{
    struct bytes text = arena_copy(&step->arena, buffer_bytes(draft));

    buffer_clear(draft);
    hosts_write(draft, text, false);
}

/* A server that the log does not label needs no label here. */
static void add_server(struct rows *rows, struct step *step)
{
    if (!step_is(step, "server", "server"))
        add_field(rows, step, STYLE_PLAIN, "", "server", ": ");
}

void row_add_call(struct rows *rows, struct step *step)
{
    page_printf(&rows->page, STYLE_CYAN, "#%lld ", (long long)step_integer(step, "call", 0));
    add_server(rows, step);
    page_add(&rows->page, STYLE_BOLD, brief_label(step));
}

void row_request(struct rows *rows, struct step *step)
{
    row_begin(rows, step, ROW_HEADING_COLUMN);
    row_add_call(rows, step);

    if (step_is(step, "from", "server"))
        page_add(&rows->page, STYLE_YELLOW, BYTES(" (from the server)"));
    if (step_has(step, "audit"))
        page_add(&rows->page, STYLE_YELLOW, BYTES(" (audit record)"));

    buffer_add_byte(&rows->page.draft, ' ');
    brief_input(&rows->page.draft, step, &rows->scanner, INPUT_SIZE);
    page_add_draft(&rows->page, STYLE_PLAIN);
    row_end(rows, step, "at");
}

static void add_carried(struct rows *rows, struct step *step, size_t column)
{
    const struct wire *sources = step_wire(step, "carries", &rows->scanner);

    WIRE_EACH_ELEMENT (source, sources) {
        page_pad(&rows->page, column, 0);
        page_add(&rows->page, STYLE_RED, BYTES("carries bytes of "));
        page_add(&rows->page, STYLE_RED, wire_text(source, &step->arena));
        page_end_line(&rows->page);
    }
}

/* A result appears as its size and digest, since its text may be a file's. */
static void draft_result(struct buffer *draft, struct step *step)
{
    double duration = step_real(step, "duration", NAN);
    int64_t size = step_integer(step, "result_size", -1);
    struct bytes digest = step_text(step, "result_digest");

    if (!isnan(duration)) {
        buffer_add_string(draft, " in ");
        brief_seconds(draft, duration);
    }
    if (size >= 0) {
        buffer_add_string(draft, ", ");
        brief_count(draft, (size_t)size, "byte");
    }
    if (digest.size == DIGEST_SIZE)
        digest.size = DIGEST_SHOWN;
    if (digest.size)
        buffer_printf(draft, ", digest %.*s", BYTES_PRINTF(digest));
}

static void add_failure(struct rows *rows, struct step *step)
{
    struct page *page = &rows->page;

    if (rows->all)
        brief_failure_text(&page->draft, step);
    else
        brief_failure(&page->draft, step);
    shorten_hosts(&page->draft, step);

    json_t *lines = brief_lines(page_take_draft(page));

    page_quote(page, STYLE_RED, lines, ROW_DETAIL_COLUMN + 2);
    json_decref(lines);
}

void row_reply(struct rows *rows, struct step *step, bool with_name)
{
    struct page *page = &rows->page;
    enum outcome outcome = (enum outcome)vocabulary_find(outcome_names, step_text(step, "outcome"));

    step_remove(step, "time");
    step_set_json(step, "time", step_json(step, "reply_time"));
    row_begin(rows, step, with_name ? ROW_HEADING_COLUMN : ROW_DETAIL_COLUMN);
    if (with_name) {
        row_add_call(rows, step);
        page_pad(page, 0, 1);
    }

    add_field(rows, step, page_outcome_style(outcome), "→ ", "outcome", "");
    draft_result(&page->draft, step);
    page_add_draft(page, STYLE_PLAIN);
    row_end(rows, step, "reply_at");

    if (outcome_is_failure(outcome))
        add_failure(rows, step);
    add_carried(rows, step, ROW_DETAIL_COLUMN + 2);
}

bool row_draft_command(struct rows *rows, struct step *step)
{
    struct buffer *draft = &rows->page.draft;
    const struct wire *argv = step_wire(step, "argv", &rows->scanner);

    WIRE_EACH_ELEMENT (element, argv) {
        struct bytes word = wire_text(element, &step->arena);
        const char *quote = !word.size || bytes_contains(word, " ") ? "'" : "";

        if (draft->size > COMMAND_SIZE) {
            buffer_add_string(draft, " …");
            break;
        }

        buffer_add_string(draft, draft->size ? " " : "");
        if (bytes_contains(word, "\n")) {
            buffer_printf(draft, "<%zu bytes>", word.size);
        } else {
            buffer_add_string(draft, quote);
            brief_text(draft, word, WORD_SIZE);
            buffer_add_string(draft, quote);
        }
    }

    shorten_hosts(draft, step);
    return draft->size > 0;
}

static void add_note(struct rows *rows, const char *label)
{
    page_pad(&rows->page, TARGET_COLUMN, 0);
    page_add(&rows->page, STYLE_DIM, bytes_of(label));
    page_add_draft(&rows->page, STYLE_DIM);
    page_end_line(&rows->page);
}

/* A reason that would push the row's place aside goes under it. */
static void end_with_reason(struct rows *rows, struct step *step)
{
    struct page *page = &rows->page;

    if (step_has(step, "reason")) {
        buffer_add_byte(&page->draft, '(');
        hosts_write(&page->draft, step_text(step, "reason"), false);
        buffer_add_byte(&page->draft, ')');
    }

    if (page->column + page->draft.size + 4 <= ROW_PLACE_COLUMN) {
        page_pad(page, 0, 2);
        page_add_draft(page, STYLE_DIM);
    }

    row_end(rows, step, "at");
    if (page->draft.size)
        add_note(rows, "");
}

void row_effect(struct rows *rows, struct step *step)
{
    struct page *page = &rows->page;
    enum verdict verdict = (enum verdict)vocabulary_find(verdict_names, step_text(step, "verdict"));
    int64_t count = step_integer(step, "count", 1);

    row_begin(rows, step, ROW_DETAIL_COLUMN);
    page_add(page, page_verdict_style(verdict), step_text(step, "verdict"));
    page_pad(page, OPERATION_COLUMN, 1);
    page_add(page, STYLE_PLAIN, step_text(step, "op"));
    page_pad(page, TARGET_COLUMN, 1);

    add_field(rows, step, STYLE_PLAIN, "", "source", " → ");
    hosts_write(&page->draft, step_text(step, "target"), false);
    page_add_draft(page, verdict == VERDICT_REVIEW ? STYLE_BOLD : STYLE_PLAIN);

    if (!step_boolean(step, "ok", true)) {
        page_add(page, STYLE_YELLOW, BYTES(" failed"));
        add_field(rows, step, STYLE_YELLOW, ": ", "errno", "");
    }
    if (count > 1)
        page_printf(page, STYLE_PLAIN, " ×%lld", (long long)count);
    end_with_reason(rows, step);

    if (row_draft_command(rows, step))
        add_note(rows, "$ ");
    if (verdict == VERDICT_REVIEW && step_has(step, "named")) {
        buffer_add(&page->draft, step_text(step, "named"));
        add_note(rows, "named as ");
    }
    if (verdict == VERDICT_REVIEW && step_has(step, "program")) {
        buffer_add(&page->draft, path_name(step_text(step, "program")));
        buffer_printf(&page->draft, ", process %lld", (long long)step_integer(step, "pid", 0));
        add_note(rows, "by ");
    }
    add_carried(rows, step, TARGET_COLUMN);
}

void row_server(struct rows *rows, struct step *step)
{
    row_begin(rows, step, ROW_HEADING_COLUMN);
    page_add(&rows->page, STYLE_PLAIN, BYTES("Server "));
    add_server(rows, step);
    add_field(rows, step, STYLE_BOLD, "", "name", " ");
    add_field(rows, step, STYLE_PLAIN, "", "version", " ");
    add_field(rows, step, STYLE_PLAIN, "over ", "transport", " ");
    add_field(rows, step, STYLE_PLAIN, "(MCP ", "protocol", ")");
    row_end(rows, step, "at");
}

void row_contract(struct rows *rows, struct step *step)
{
    const char *kind = step_type_name(step->type);
    struct bytes description = bytes_trim(step_text(step, "description"));

    row_begin(rows, step, ROW_DETAIL_COLUMN);
    page_add(&rows->page, STYLE_PLAIN, bytes_of(kind));
    page_pad(&rows->page, OPERATION_COLUMN, 1);
    add_server(rows, step);
    page_add(&rows->page, STYLE_BOLD, step_text(step, step_has(step, kind) ? kind : "name"));
    page_pad(&rows->page, 0, 2);
    brief_text(&rows->page.draft, bytes_cut(&description, '\n'), DESCRIPTION_SIZE);
    page_add_draft(&rows->page, STYLE_DIM);
    row_end(rows, step, "at");
}

void row_notification(struct rows *rows, struct step *step)
{
    row_begin(rows, step, ROW_DETAIL_COLUMN);
    page_add(&rows->page, STYLE_PLAIN, BYTES("notify"));
    page_pad(&rows->page, OPERATION_COLUMN, 1);
    add_server(rows, step);
    page_add(&rows->page, STYLE_PLAIN, step_text(step, "method"));
    add_field(rows, step, STYLE_DIM, "  (from the ", "from", ")");
    row_end(rows, step, "at");
}

/* A gap's payload is stray output, which may be anything, so it stays in the steps. */
void row_gap(struct rows *rows, struct step *step)
{
    int64_t count = step_integer(step, "count", 1);

    row_begin(rows, step, ROW_DETAIL_COLUMN);
    page_add(&rows->page, STYLE_YELLOW, BYTES("gap"));
    page_pad(&rows->page, OPERATION_COLUMN, 1);
    add_field(rows, step, STYLE_YELLOW, "", "kind", ": ");
    hosts_write(&rows->page.draft, step_text(step, "message"), false);
    page_add_draft(&rows->page, STYLE_PLAIN);
    if (count > 1)
        page_printf(&rows->page, STYLE_PLAIN, " ×%lld", (long long)count);
    row_end(rows, step, "at");
}

void row_finding(struct rows *rows, struct step *step)
{
    enum style style = step_is(step, "level", "error") ? STYLE_RED : STYLE_YELLOW;

    row_begin(rows, step, ROW_DETAIL_COLUMN);
    page_add(&rows->page, style, step_text(step, "level"));
    page_pad(&rows->page, OPERATION_COLUMN, 1);
    add_field(rows, step, style, "", "rule", ": ");
    hosts_write(&rows->page.draft, step_text(step, "message"), false);
    page_add_draft(&rows->page, STYLE_PLAIN);
    row_end(rows, step, "at");
}

void row_coverage(struct rows *rows, struct step *end)
{
    const struct wire *coverage = step_wire(end, "coverage", &rows->scanner);

    page_add(&rows->page, STYLE_BOLD, BYTES("Capture"));
    page_pad(&rows->page, ROW_HEADING_COLUMN, 1);

    for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        const struct wire *extent = wire_get(coverage, aspect_names[aspect]);

        page_printf(&rows->page, STYLE_PLAIN, "%s%s: ", aspect ? ", " : "", aspect_names[aspect]);
        page_add(&rows->page, wire_is(extent, "full") ? STYLE_PLAIN : STYLE_YELLOW,
                 extent ? wire_text(extent, &end->arena) : BYTES("unknown"));
    }
    page_end_line(&rows->page);
}
