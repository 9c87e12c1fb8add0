#include "input/common/records.h"

#include "base/memory.h"
#include "input/common/database.h"
#include "input/common/head.h"

enum {
    HEAD_SIZE = 64 << 10,
    QUOTED_SIZE = 200,
};

#define MID_LINE SIZE_MAX

/* What is being read inside a container. */
enum frame_role {
    FRAME_OBJECT,
    FRAME_OBJECTS,
    FRAME_RECORDS,
    FRAME_IGNORED,
};

struct records_frame {
    enum frame_role role;
    const char *key;
};

struct records {
    struct reader *reader;
    struct source *source;
    const struct records_plan *plan;
    struct database *database;

    struct record found;
    struct wire_scanner scanner;
    struct records_frame frames[16];
    size_t depth;
    size_t indent; /* of the next token, or MID_LINE */
    bool begun;
    bool in_document;
    bool any_json;
};

struct records *records_new(struct reader *reader, const struct records_plan *plan)
{
    static const struct records_plan no_documents;
    struct records *records = memory_new(sizeof *records);

    *records = (struct records){reader, reader->source, plan ? plan : &no_documents};
    return records;
}

void records_free(struct records *records)
{
    if (!records)
        return;

    database_close(records->database);
    wire_scanner_free(&records->scanner);
    free(records);
}

/* As source_skip_space, and notes the indentation. */
static int skip_space(struct records *records)
{
    size_t *indent = &records->indent;

    do {
        struct bytes window = source_window(records->source);

        for (size_t offset = 0; offset < window.size; offset++) {
            char byte = window.data[offset];

            if (byte == '\n' || byte == '\r') {
                *indent = 0;
            } else if (byte == ' ' || byte == '\t') {
                *indent += *indent != MID_LINE;
            } else {
                source_consume(records->source, offset);
                return (unsigned char)byte;
            }
        }
        source_consume(records->source, window.size);
    } while (source_fill(records->source));

    return -1;
}

static void consume(struct records *records, size_t size)
{
    source_consume(records->source, size);
    records->indent = MID_LINE;
}

/* A whole document may be one line, so this never holds the line. */
static void skip_line(struct records *records)
{
    do {
        struct bytes window = source_window(records->source);
        const char *end = bytes_find(window, BYTES("\n"));

        consume(records, end ? (size_t)(end - window.data) : window.size);
        if (end)
            return;
    } while (source_fill(records->source));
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
static bool skip_value(struct records *records)
{
    struct nesting nesting = {0};

    do {
        struct bytes window = source_window(records->source);

        for (size_t offset = 0; offset < window.size; offset++) {
            char byte = window.data[offset];

            if (byte == '\n') {
                source_consume(records->source, offset);
                return false;
            }
            if (closes_value(&nesting, byte)) {
                consume(records, offset + 1);
                return true;
            }
        }
        source_consume(records->source, window.size);
    } while (source_fill(records->source));

    return false;
}

/* Moves to the next record of the same list, the list's end, or the next value at the top. */
static void resume(struct records *records)
{
    bool in_list = records->depth && records->frames[records->depth - 1].role != FRAME_OBJECT;
    size_t indent = in_list ? records->indent : MID_LINE;

    for (;;) {
        skip_line(records);

        int mark = skip_space(records);
        bool sibling = mark == '{' && records->indent == indent;
        bool list_end = mark == ']' && indent != MID_LINE && records->indent < indent;

        if (sibling || list_end)
            return;
        if (mark < 0 || (mark == '{' && !records->indent)) {
            records->depth = 0;
            return;
        }
        records->reader->lines_not_understood++;
    }
}

static struct bytes line_start(const struct records *records)
{
    struct bytes window = bytes_head(source_window(records->source), QUOTED_SIZE);

    return bytes_trim(bytes_cut(&window, '\n'));
}

static void report(struct records *records, const char *kind, const char *why)
{
    reader_lose(records->reader, source_line_number(records->source), kind,
                records->plan->confidential ? BYTES_ABSENT : line_start(records), why);
}

static void recover(struct records *records, enum wire_status status)
{
    if (status == WIRE_CUT)
        report(records, "truncated", "the log ends inside a record");
    else if (status == WIRE_PAST_LIMIT)
        report(records, "limit",
               "a record is past the limits on size (128 MiB), values or nesting and was "
               "skipped");
    else
        report(records, "not-understood", "a record is not valid JSON");

    /* In a document on one line, the next line is too late to resume at. */
    bool is_inside_line = records->depth && records->indent == MID_LINE &&
                          bytes_starts(source_window(records->source), "{");

    if (!(status == WIRE_PAST_LIMIT || is_inside_line) || !skip_value(records))
        resume(records);
}

/* Takes the value at the front, or reports it and returns NULL. */
static const struct wire *take_value(struct records *records)
{
    size_t stop;
    enum wire_status status = source_scan(records->source, &records->scanner, &stop);

    if (status != WIRE_OK) {
        recover(records, status);
        return NULL;
    }
    consume(records, stop);
    return records->scanner.values;
}

static bool take_record(struct records *records, const char *key)
{
    uint64_t line = source_line_number(records->source);

    records->found = (struct record){key, take_value(records), line};
    return records->found.value != NULL;
}

static bool enter(struct records *records, enum frame_role role, const char *key)
{
    if (records->depth == COUNT_OF(records->frames)) {
        recover(records, WIRE_PAST_LIMIT);
        return false;
    }

    records->found = (struct record){key, NULL, source_line_number(records->source)};
    records->frames[records->depth++] = (struct records_frame){role, key};
    consume(records, 1);
    return role == FRAME_OBJECT && records->plan->members;
}

static const char *find_key(const char *const *keys, const struct wire *key)
{
    while (keys && *keys && !wire_is(key, *keys))
        keys++;
    return keys ? *keys : NULL;
}

/* Each step takes a little of the text, and returns whether that filled in the record. */

static bool step_member(struct records *records)
{
    const struct wire *key = take_value(records);

    if (!key)
        return false;

    const char *list = find_key(records->plan->lists, key);
    const char *through = find_key(records->plan->through, key);
    const char *member = find_key(records->plan->members, key);
    int mark = skip_space(records);

    if (mark != ':') {
        recover(records, mark < 0 ? WIRE_CUT : WIRE_MALFORMED);
        return false;
    }
    consume(records, 1);
    mark = skip_space(records);

    if (member)
        return take_record(records, member);
    if (mark == '[' && list)
        return enter(records, FRAME_RECORDS, list);
    if (mark == '[')
        return enter(records, through ? FRAME_OBJECTS : FRAME_IGNORED, through);
    if (mark == '{' && through)
        return enter(records, FRAME_OBJECT, through);

    take_value(records);
    return false;
}

static bool step_inside(struct records *records, int mark)
{
    struct records_frame frame = records->frames[records->depth - 1];

    if (mark == (frame.role == FRAME_OBJECT ? '}' : ']')) {
        records->depth--;
        consume(records, 1);
        return false;
    }
    if (frame.role == FRAME_OBJECT && mark != '"') {
        report(records, "not-understood", "the document is not valid JSON");
        if (mark == '{' && !records->indent)
            records->depth = 0;
        else
            resume(records);
        return false;
    }

    if (frame.role == FRAME_OBJECT)
        return step_member(records);
    if (frame.role == FRAME_RECORDS)
        return take_record(records, frame.key);
    if (frame.role == FRAME_OBJECTS && mark == '{')
        return enter(records, FRAME_OBJECT, frame.key);

    take_value(records);
    return false;
}

/* A line of text may start with a bracket too. */
static bool opens_array(struct source *source)
{
    struct bytes inside = bytes_trim(bytes_from(source_peek(source, QUOTED_SIZE), 1));

    return !inside.size || bytes_starts(inside, "{") || bytes_starts(inside, "]");
}

static bool step_top(struct records *records, int mark)
{
    if (mark == '{' || (mark == '[' && opens_array(records->source))) {
        records->any_json = true;
        if (mark == '[')
            return enter(records, records->in_document ? FRAME_OBJECTS : FRAME_RECORDS, "");
        return records->in_document ? enter(records, FRAME_OBJECT, "") : take_record(records, "");
    }

    /* A title above the data hides nothing, and nor does a Markdown fence around it. */
    if ((records->any_json && !bytes_is(line_start(records), "```")) ||
        bytes_contains(line_start(records), "\":"))
        report(records, "not-understood", "a line is not a JSON record");
    else
        records->reader->lines_not_understood++;

    skip_line(records);
    return false;
}

static bool is_document(const struct records *records)
{
    if (!records->plan->is_document)
        return records->plan->lists != NULL;

    struct bytes head =
        source_peek(records->source, source_is_followed(records->source) ? 1 : HEAD_SIZE);

    return head_opens_with(head, records->plan->is_document);
}

static void begin(struct records *records)
{
    const struct records_plan *plan = records->plan;

    records->begun = true;
    if (plan->table && database_begins(source_peek(records->source, DATABASE_MARK.size)))
        records->database = database_open(records->reader, plan);
    else
        records->in_document = is_document(records);
}

bool records_next(struct records *records, struct record *record)
{
    if (!records->begun)
        begin(records);
    if (error_is_set(records->reader->error))
        return false;
    if (records->database)
        return database_next(records->database, record);

    for (int mark; (mark = skip_space(records)) >= 0;) {
        if (mark == ',') {
            consume(records, 1);
        } else if (records->depth ? step_inside(records, mark) : step_top(records, mark)) {
            *record = records->found;
            return true;
        }
    }

    if (records->depth)
        reader_lose(records->reader, source_line_number(records->source), "truncated", BYTES_ABSENT,
                    "the log ends before its document does");
    return false;
}
