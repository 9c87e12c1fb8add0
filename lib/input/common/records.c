#include "input/common/records.h"

#include "base/utf8.h"
#include "input/common/head.h"

enum {
    HEAD_SIZE = 64 << 10,
    QUOTED_SIZE = 200,
};

#define MID_LINE SIZE_MAX

/* One call of records_next. */
struct records_walk {
    struct records *records;
    struct reader *reader;
    struct source *source;
    const struct records_plan *plan;
    struct record *record;
};

void records_free(struct records *records)
{
    wire_scanner_free(&records->scanner);
}

void records_lose(struct reader *reader, uint64_t line, const char *kind, struct bytes text,
                  const char *why)
{
    coverage_lower_all(&reader->coverage);

    /* A gap would count its line only if it quoted it. One line may hold many records. */
    reader->lines_not_understood += line != reader->last_line_not_understood;
    reader->last_line_not_understood = line;
    reader_gap(reader, line, kind, text.data ? utf8_head(text, QUOTED_SIZE) : text, "%s", why);
}

/* As source_skip_space, and notes the indentation. */
static int skip_space(struct records_walk *walk)
{
    size_t *indent = &walk->records->indent;

    do {
        struct bytes window = source_window(walk->source);

        for (size_t offset = 0; offset < window.size; offset++) {
            char byte = window.data[offset];

            if (byte == '\n' || byte == '\r') {
                *indent = 0;
            } else if (byte == ' ' || byte == '\t') {
                *indent += *indent != MID_LINE;
            } else {
                source_consume(walk->source, offset);
                return (unsigned char)byte;
            }
        }
        source_consume(walk->source, window.size);
    } while (source_fill(walk->source));

    return -1;
}

static void consume(struct records_walk *walk, size_t size)
{
    source_consume(walk->source, size);
    walk->records->indent = MID_LINE;
}

/* A whole document may be one line, so this never holds the line. */
static void skip_line(struct records_walk *walk)
{
    do {
        struct bytes window = source_window(walk->source);
        const char *end = bytes_find(window, BYTES("\n"));

        consume(walk, end ? (size_t)(end - window.data) : window.size);
        if (end)
            return;
    } while (source_fill(walk->source));
}

struct nesting {
    size_t depth;
    bool in_string;
    bool escaped;
};

/* Whether this byte ends the outermost string or container. */
static bool closes_value(struct nesting *nesting, char byte)
{
    if (nesting->escaped)
        nesting->escaped = false;
    else if (byte == '"')
        nesting->in_string = !nesting->in_string;
    else if (nesting->in_string)
        nesting->escaped = byte == '\\';
    else if (byte == '{' || byte == '[')
        nesting->depth++;
    else if (byte == '}' || byte == ']')
        nesting->depth--;

    return !nesting->depth && !nesting->in_string;
}

/* Moves past a value of any size, without holding it. False if its line ends first. */
static bool skip_value(struct records_walk *walk)
{
    struct nesting nesting = {0};

    do {
        struct bytes window = source_window(walk->source);

        for (size_t offset = 0; offset < window.size; offset++) {
            char byte = window.data[offset];

            if (byte == '\n') {
                source_consume(walk->source, offset);
                return false;
            }
            if (closes_value(&nesting, byte)) {
                consume(walk, offset + 1);
                return true;
            }
        }
        source_consume(walk->source, window.size);
    } while (source_fill(walk->source));

    return false;
}

/* Moves to the next record of the same list, the list's end, or the next value at the top. */
static void resume(struct records_walk *walk)
{
    struct records *records = walk->records;
    bool in_list = records->depth && records->frames[records->depth - 1].role != FRAME_OBJECT;
    size_t indent = in_list ? records->indent : MID_LINE;

    for (;;) {
        skip_line(walk);

        int mark = skip_space(walk);
        bool sibling = mark == '{' && records->indent == indent;
        bool list_end = mark == ']' && indent != MID_LINE && records->indent < indent;

        if (sibling || list_end)
            return;
        if (mark < 0 || (mark == '{' && !records->indent)) {
            records->depth = 0;
            return;
        }
        walk->reader->lines_not_understood++;
    }
}

static struct bytes line_start(const struct records_walk *walk)
{
    struct bytes window = bytes_head(source_window(walk->source), QUOTED_SIZE);

    return bytes_trim(bytes_cut(&window, '\n'));
}

static void report(struct records_walk *walk, const char *kind, const char *why)
{
    records_lose(walk->reader, source_line_number(walk->source), kind,
                 walk->plan->confidential ? BYTES_ABSENT : line_start(walk), why);
}

static void recover(struct records_walk *walk, enum wire_status status)
{
    if (status == WIRE_CUT)
        report(walk, "truncated", "the log ends inside a record");
    else if (status == WIRE_PAST_LIMIT)
        report(walk, "limit",
               "a record is past the limits on size (128 MiB), values or nesting and was "
               "skipped");
    else
        report(walk, "not-understood", "a record is not valid JSON");

    /* In a document on one line, the next line is too late to resume at. */
    bool is_inside_line = walk->records->depth && walk->records->indent == MID_LINE &&
                          bytes_starts(source_window(walk->source), "{");

    if (!(status == WIRE_PAST_LIMIT || is_inside_line) || !skip_value(walk))
        resume(walk);
}

/* Takes the value at the front, or reports it and returns NULL. */
static const struct wire *take_value(struct records_walk *walk)
{
    size_t stop;
    enum wire_status status = source_scan(walk->source, &walk->records->scanner, &stop);

    if (status != WIRE_OK) {
        recover(walk, status);
        return NULL;
    }
    consume(walk, stop);
    return walk->records->scanner.values;
}

static bool take_record(struct records_walk *walk, enum record_kind kind, const char *key)
{
    uint64_t line = source_line_number(walk->source);

    *walk->record = (struct record){kind, key, take_value(walk), line};
    return walk->record->value != NULL;
}

static bool enter(struct records_walk *walk, enum frame_role role, const char *key)
{
    struct records *records = walk->records;

    if (records->depth == COUNT_OF(records->frames)) {
        recover(walk, WIRE_PAST_LIMIT);
        return false;
    }

    *walk->record = (struct record){RECORD_OPENING, key, NULL, source_line_number(walk->source)};
    records->frames[records->depth++] = (struct records_frame){role, key};
    consume(walk, 1);
    return role == FRAME_OBJECT;
}

static const char *find_key(const char *const *keys, const struct wire *key)
{
    while (keys && *keys && !wire_is(key, *keys))
        keys++;
    return keys ? *keys : NULL;
}

/* Each step takes a little of the text, and returns whether that filled in the record. */

static bool step_member(struct records_walk *walk)
{
    const struct wire *key = take_value(walk);

    if (!key)
        return false;

    const char *list = find_key(walk->plan->lists, key);
    const char *through = find_key(walk->plan->through, key);
    const char *member = find_key(walk->plan->members, key);
    int mark = skip_space(walk);

    if (mark != ':') {
        recover(walk, mark < 0 ? WIRE_CUT : WIRE_MALFORMED);
        return false;
    }
    consume(walk, 1);
    mark = skip_space(walk);

    if (member)
        return take_record(walk, RECORD_MEMBER, member);
    if (mark == '[' && list)
        return enter(walk, FRAME_RECORDS, list);
    if (mark == '[')
        return enter(walk, through ? FRAME_OBJECTS : FRAME_IGNORED, through);
    if (mark == '{' && through)
        return enter(walk, FRAME_OBJECT, through);

    take_value(walk);
    return false;
}

static bool step_inside(struct records_walk *walk, int mark)
{
    struct records_frame frame = walk->records->frames[walk->records->depth - 1];

    if (mark == (frame.role == FRAME_OBJECT ? '}' : ']')) {
        walk->records->depth--;
        consume(walk, 1);
        return false;
    }
    if (frame.role == FRAME_OBJECT && mark != '"') {
        report(walk, "not-understood", "the document is not valid JSON");
        if (mark == '{' && !walk->records->indent)
            walk->records->depth = 0;
        else
            resume(walk);
        return false;
    }

    if (frame.role == FRAME_OBJECT)
        return step_member(walk);
    if (frame.role == FRAME_RECORDS)
        return take_record(walk, RECORD_ITEM, frame.key);
    if (frame.role == FRAME_OBJECTS && mark == '{')
        return enter(walk, FRAME_OBJECT, frame.key);

    take_value(walk);
    return false;
}

/* A line of text may start with a bracket too. */
static bool opens_array(struct source *source)
{
    struct bytes inside = bytes_trim(bytes_from(source_peek(source, QUOTED_SIZE), 1));

    return !inside.size || bytes_starts(inside, "{") || bytes_starts(inside, "]");
}

static bool step_top(struct records_walk *walk, int mark)
{
    struct records *records = walk->records;

    if (mark == '{' || (mark == '[' && opens_array(walk->source))) {
        records->any_json = true;
        if (mark == '[')
            return enter(walk, records->in_document ? FRAME_OBJECTS : FRAME_RECORDS, "");
        return records->in_document ? enter(walk, FRAME_OBJECT, "")
                                    : take_record(walk, RECORD_ITEM, "");
    }

    /* A title above the data hides nothing, and nor does a Markdown fence around it. */
    if ((records->any_json && !bytes_is(line_start(walk), "```")) ||
        bytes_contains(line_start(walk), "\":"))
        report(walk, "not-understood", "a line is not a JSON record");
    else
        walk->reader->lines_not_understood++;

    skip_line(walk);
    return false;
}

static bool is_document(const struct records_walk *walk)
{
    if (!walk->plan->is_document)
        return walk->plan->lists != NULL;

    struct bytes head = source_peek(walk->source, source_is_followed(walk->source) ? 1 : HEAD_SIZE);

    return head_opens_with(head, walk->plan->is_document);
}

bool records_next(struct records *records, struct reader *reader, const struct records_plan *plan,
                  struct record *record)
{
    static const struct records_plan no_documents;
    struct records_walk walk = {records, reader, reader->source, plan ? plan : &no_documents,
                                record};

    if (!records->begun)
        records->in_document = is_document(&walk);
    records->begun = true;

    for (int mark; (mark = skip_space(&walk)) >= 0;) {
        if (mark == ',')
            consume(&walk, 1);
        else if (records->depth ? step_inside(&walk, mark) : step_top(&walk, mark))
            return true;
    }

    if (records->depth) {
        records->depth = 0;
        records_lose(reader, source_line_number(reader->source), "truncated", BYTES_ABSENT,
                     "the log ends before its document does");
    }
    return false;
}
