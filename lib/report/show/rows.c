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

void row_begin(struct timeline_rows *rows, struct seconds time, size_t column)
{
    double offset = seconds_value(time) - rows->first_time;

    if (fabs(offset) < 1e9)
        buffer_printf(&rows->page.draft, "%9.3f", offset);
    page_add_draft(&rows->page, STYLE_DIM);
    page_pad(&rows->page, column, 1);
}

static void row_end(struct timeline_rows *rows, struct bytes at)
{
    page_pad(&rows->page, ROW_PLACE_COLUMN, 2);
    page_add(&rows->page, STYLE_DIM, path_name(at));
    page_end_line(&rows->page);
}

/* A random label in a host's name can hold a secret, wherever that name is quoted. */
static void shorten_hosts(struct buffer *draft, struct step *step)
{
    struct bytes text = arena_copy(&step->arena, buffer_bytes(draft));

    buffer_clear(draft);
    hosts_write(draft, text, false);
}

/* A server that the log does not label needs no label here. */
static void add_server(struct timeline_rows *rows, struct step *step)
{
    if (!bytes_is(step_head(step)->server, "server"))
        page_say(&rows->page, STYLE_PLAIN, "{%: }", step_head(step)->server);
}

void row_add_call(struct timeline_rows *rows, struct step *step)
{
    struct bytes tool = step_head(step)->tool;

    page_say(&rows->page, STYLE_CYAN, "#{} ", step_head(step)->call);
    add_server(rows, step);
    page_add(&rows->page, STYLE_BOLD, tool.size ? tool : step_call(step)->method);
}

void row_request(struct timeline_rows *rows, struct step *step)
{
    row_begin(rows, step_head(step)->time, ROW_HEADING_COLUMN);
    row_add_call(rows, step);

    if (step_call(step)->from == SIDE_SERVER)
        page_add(&rows->page, STYLE_YELLOW, BYTES(" (from the server)"));
    if (step_call(step)->audit.data)
        page_add(&rows->page, STYLE_YELLOW, BYTES(" (audit record)"));

    buffer_add_byte(&rows->page.draft, ' ');
    brief_input(&rows->page.draft, step, INPUT_SIZE);
    page_add_draft(&rows->page, STYLE_PLAIN);
    row_end(rows, step_head(step)->at);
}

static void add_carried(struct timeline_rows *rows, struct step *step, size_t column)
{
    const struct wire *sources = step_scan(step, step_head(step)->carries);

    WIRE_EACH_ELEMENT (source, sources) {
        page_pad(&rows->page, column, 0);
        page_add(&rows->page, STYLE_RED, BYTES("carries bytes of "));
        page_add(&rows->page, STYLE_RED, wire_text(source, &step->arena));
        page_end_line(&rows->page);
    }
}

/* A result appears as its size and digest, since its text may be a file's. */
static void draft_result(struct buffer *draft, const struct call *call)
{
    double duration = seconds_value(call->duration);
    int64_t size = call->result_size;
    struct bytes digest = call->result_digest;

    if (!isnan(duration))
        say(draft, " in {}", lasting(duration));
    if (size >= 0)
        say(draft, ", {}", counted((size_t)size, "byte"));
    say(draft, "{, digest %}",
        digest.size == DIGEST_SIZE ? bytes_head(digest, DIGEST_SHOWN) : digest);
}

static void add_failure(struct timeline_rows *rows, struct step *step)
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

void row_reply(struct timeline_rows *rows, struct step *step, bool with_name)
{
    struct page *page = &rows->page;
    const struct call *call = step_call(step);
    enum outcome outcome = call->outcome;

    row_begin(rows, call->reply_time, with_name ? ROW_HEADING_COLUMN : ROW_DETAIL_COLUMN);
    if (with_name) {
        row_add_call(rows, step);
        page_pad(page, 0, 1);
    }

    page_say(&rows->page, page_outcome_style(outcome), "{→ %}", step_text(step, "outcome"));
    draft_result(&page->draft, call);
    page_add_draft(page, STYLE_PLAIN);
    row_end(rows, call->reply_at);

    if (outcome_is_failure(outcome))
        add_failure(rows, step);
    add_carried(rows, step, ROW_DETAIL_COLUMN + 2);
}

bool row_draft_command(struct timeline_rows *rows, struct step *step, struct bytes argv_json)
{
    struct buffer *draft = &rows->page.draft;
    const struct wire *argv = step_scan(step, argv_json);

    WIRE_EACH_ELEMENT (element, argv) {
        struct bytes word = wire_text(element, &step->arena);
        const char *quote = !word.size || bytes_contains(word, " ") ? "'" : "";

        if (draft->size > COMMAND_SIZE) {
            buffer_add_string(draft, " …");
            break;
        }

        buffer_add_string(draft, draft->size ? " " : "");
        if (bytes_contains(word, "\n")) {
            say(draft, "<{} bytes>", word.size);
        } else {
            say(draft, "{}{}{}", quote, shortened(word, WORD_SIZE), quote);
        }
    }

    shorten_hosts(draft, step);
    return draft->size > 0;
}

static void add_note(struct timeline_rows *rows, const char *label)
{
    page_pad(&rows->page, TARGET_COLUMN, 0);
    page_add(&rows->page, STYLE_DIM, bytes_of(label));
    page_add_draft(&rows->page, STYLE_DIM);
    page_end_line(&rows->page);
}

/* A reason that would push the row's place aside goes under it. */
static void end_with_reason(struct timeline_rows *rows, const struct effect *effect)
{
    struct page *page = &rows->page;

    if (effect->reason.data) {
        buffer_add_byte(&page->draft, '(');
        hosts_write(&page->draft, effect->reason, false);
        buffer_add_byte(&page->draft, ')');
    }

    if (page->column + page->draft.size + 4 <= ROW_PLACE_COLUMN) {
        page_pad(page, 0, 2);
        page_add_draft(page, STYLE_DIM);
    }

    row_end(rows, effect->head.at);
    if (page->draft.size)
        add_note(rows, "");
}

void row_effect(struct timeline_rows *rows, struct step *step)
{
    struct page *page = &rows->page;
    const struct effect *effect = step_effect(step);
    enum verdict verdict = effect->verdict;
    int64_t count = effect->count;

    row_begin(rows, step_head(step)->time, ROW_DETAIL_COLUMN);
    page_add(page, page_verdict_style(verdict), bytes_of(verdict_names[verdict]));
    page_pad(page, OPERATION_COLUMN, 1);
    page_add(page, STYLE_PLAIN,
             effect->op == OP_UNKNOWN ? step_text(step, "op")
                                      : bytes_of(operation_names[effect->op]));
    page_pad(page, TARGET_COLUMN, 1);

    page_say(&rows->page, STYLE_PLAIN, "{% → }", effect->source);
    if (effect->method.size)
        say(&page->draft, "{} ", effect->method);
    hosts_write(&page->draft, effect->target, false);
    page_add_draft(page, verdict == VERDICT_REVIEW ? STYLE_BOLD : STYLE_PLAIN);

    if (effect_failed(effect)) {
        page_add(page, STYLE_YELLOW, BYTES(" failed"));
        page_say(&rows->page, STYLE_YELLOW, "{: %}", effect->error);
    }
    if (count > 1)
        page_say(page, STYLE_PLAIN, " ×{}", count);
    end_with_reason(rows, effect);

    if (row_draft_command(rows, step, effect->argv))
        add_note(rows, "$ ");
    if (verdict == VERDICT_REVIEW && effect->named.data) {
        buffer_add(&page->draft, effect->named);
        add_note(rows, "named as ");
    }
    if (verdict == VERDICT_REVIEW && effect->program.data) {
        say(&page->draft, "{}, process {}", path_name(effect->program), effect->pid);
        add_note(rows, "by ");
    }
    add_carried(rows, step, TARGET_COLUMN);
}

void row_server(struct timeline_rows *rows, struct step *step)
{
    row_begin(rows, step_head(step)->time, ROW_HEADING_COLUMN);
    page_add(&rows->page, STYLE_PLAIN, BYTES("Server "));
    add_server(rows, step);
    page_say(&rows->page, STYLE_BOLD, "{% }", step_text(step, "name"));
    page_say(&rows->page, STYLE_PLAIN, "{% }", step_text(step, "version"));
    page_say(&rows->page, STYLE_PLAIN, "{over % }", step_text(step, "transport"));
    page_say(&rows->page, STYLE_PLAIN, "{(MCP %)}", step_text(step, "protocol"));
    row_end(rows, step_head(step)->at);
}

/* Starts the row of a step that is no call or effect, with its kind in the column of verdicts. */
static void begin_plain(struct timeline_rows *rows, struct step *step, enum style style,
                        struct bytes kind)
{
    row_begin(rows, step_head(step)->time, ROW_DETAIL_COLUMN);
    page_add(&rows->page, style, kind);
    page_pad(&rows->page, OPERATION_COLUMN, 1);
}

void row_contract(struct timeline_rows *rows, struct step *step)
{
    const char *kind = step_type_names[step->type];
    struct bytes description = bytes_trim(step_text(step, "description"));

    begin_plain(rows, step, STYLE_PLAIN, bytes_of(kind));
    add_server(rows, step);
    page_add(&rows->page, STYLE_BOLD, step_text(step, step_has(step, kind) ? kind : "name"));
    page_pad(&rows->page, 0, 2);
    page_say(&rows->page, STYLE_DIM, "{}",
             shortened(bytes_cut(&description, '\n'), DESCRIPTION_SIZE));
    row_end(rows, step_head(step)->at);
}

void row_notification(struct timeline_rows *rows, struct step *step)
{
    begin_plain(rows, step, STYLE_PLAIN, BYTES("notify"));
    add_server(rows, step);
    page_add(&rows->page, STYLE_PLAIN, step_call(step)->method);
    page_say(&rows->page, STYLE_DIM, "{  (from the %)}",
             bytes_of(side_names[step_call(step)->from]));
    row_end(rows, step_head(step)->at);
}

/* A gap's payload is stray output, which may be anything, so it stays in the steps. */
void row_gap(struct timeline_rows *rows, struct step *step)
{
    int64_t count = step_integer(step, "count", 1);

    begin_plain(rows, step, STYLE_YELLOW, BYTES("gap"));
    page_say(&rows->page, STYLE_YELLOW, "{%: }", step_text(step, "kind"));
    hosts_write(&rows->page.draft, step_text(step, "message"), false);
    page_add_draft(&rows->page, STYLE_PLAIN);
    if (count > 1)
        page_say(&rows->page, STYLE_PLAIN, " ×{}", count);
    row_end(rows, step_head(step)->at);
}

void row_finding(struct timeline_rows *rows, struct step *step)
{
    enum style style = step_is(step, "level", "error") ? STYLE_RED : STYLE_YELLOW;

    begin_plain(rows, step, style, step_text(step, "level"));
    page_say(&rows->page, style, "{%: }", step_text(step, "rule"));
    hosts_write(&rows->page.draft, step_text(step, "message"), false);
    page_add_draft(&rows->page, STYLE_PLAIN);
    row_end(rows, step_head(step)->at);
}

void row_coverage(struct timeline_rows *rows, struct step *end)
{
    const struct wire *coverage = step_wire(end, "coverage");

    page_add(&rows->page, STYLE_BOLD, BYTES("Capture"));
    page_pad(&rows->page, ROW_HEADING_COLUMN, 1);

    for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        const struct wire *extent = wire_get(coverage, aspect_names[aspect]);

        page_say(&rows->page, STYLE_PLAIN, "{}{}: ", aspect ? ", " : "", aspect_names[aspect]);
        page_add(&rows->page, wire_is(extent, "full") ? STYLE_PLAIN : STYLE_YELLOW,
                 extent ? wire_text(extent, &end->arena) : BYTES("unknown"));
    }
    page_end_line(&rows->page);
}
