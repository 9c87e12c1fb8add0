#include "input/auditd/fields.h"

#ifdef HAVE_AUPARSE

#include <auparse.h>
#include <errno.h>
#include <linux/audit.h>
#include <pthread.h>

#include "base/encoding.h"
#include "base/memory.h"

/* Newer than some kernel headers. */
enum {
    RECORD_URINGOP = 1336,
    RECORD_OPENAT2 = 1337,
};

/* libauparse keeps the current record's interpretations in a global. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

struct audit_parser {
    auparse_state_t *state;
    struct arena *arena;
    struct audit_fields *fields;
    struct buffer argv;
    struct buffer decoded;
};

static void enter_library(void)
{
    pthread_mutex_lock(&library_lock);
    errno = 0;
}

/* Out of memory, libauparse drops a field or a record, and at most errno says so. */
static void leave_library(struct audit_parser *parser)
{
    memory_require(errno == ENOMEM ? NULL : parser);
    pthread_mutex_unlock(&library_lock);
}

struct audit_parser *audit_parser_new(struct reader *reader)
{
    struct audit_parser *parser = memory_new(sizeof *parser);

    (void)reader;
    enter_library();
    parser->state = memory_require(auparse_init(AUSOURCE_BUFFER, ""));
    auparse_set_escape_mode(parser->state, AUPARSE_ESC_RAW);
    leave_library(parser);
    return parser;
}

void audit_parser_free(struct audit_parser *parser)
{
    if (!parser)
        return;

    enter_library();
    auparse_destroy(parser->state);
    leave_library(parser);
    buffer_free(&parser->argv);
    buffer_free(&parser->decoded);
    free(parser);
}

/* The kernel quotes a string, or writes it in hex if it has a space, a quote or worse. */
static void decode(struct buffer *out, struct bytes value)
{
    if (bytes_skip(&value, "\"")) {
        buffer_add(out, bytes_cut(&value, '"'));
        return;
    }

    for (int32_t byte; (byte = hex_read(bytes_take(&value, 2), 2)) >= 0;)
        buffer_add_byte(out, (char)byte);
}

/* Absent for "(null)". */
static struct bytes decoded(struct audit_parser *parser, const char *value)
{
    buffer_clear(&parser->decoded);
    decode(&parser->decoded, bytes_of(value));
    return parser->decoded.size ? arena_copy(parser->arena, buffer_bytes(&parser->decoded))
                                : BYTES_ABSENT;
}

/* A call's or an error's name, which depends on the architecture that the record names. */
static struct bytes interpreted(struct audit_parser *parser)
{
    struct bytes text = bytes_of(auparse_interpret_field(parser->state));

    return arena_copy(parser->arena, bytes_cut(&text, '('));
}

static void read_call_field(struct audit_parser *parser, struct bytes name, const char *value)
{
    struct audit_fields *fields = parser->fields;

    if (bytes_is(name, "syscall")) {
        fields->call = interpreted(parser);
        bytes_to_integer(bytes_of(value), &fields->call_number);
    } else if (bytes_is(name, "success")) {
        fields->failed = strcmp(value, "no") == 0;
    } else if (bytes_is(name, "exit")) {
        if (bytes_to_integer(bytes_of(value), &fields->result) && fields->result < 0)
            fields->error = interpreted(parser);
    } else if (bytes_is(name, "pid")) {
        bytes_to_integer(bytes_of(value), &fields->pid);
    } else if (bytes_is(name, "ppid")) {
        bytes_to_integer(bytes_of(value), &fields->parent);
    } else if (bytes_is(name, "uid")) {
        bytes_to_integer(bytes_of(value), &fields->user);
    } else if (bytes_is(name, "ses")) {
        bytes_to_integer(bytes_of(value), &fields->session);
    } else if (bytes_is(name, "uring_op")) {
        fields->is_ring_operation = bytes_to_integer(bytes_of(value), &fields->ring_operation);
    } else if (bytes_is(name, "exe")) {
        fields->exe = decoded(parser, value);
    } else if (name.size == 2 && name.data[0] == 'a' && strchr("0123", name.data[1])) {
        fields->arguments[name.data[1] - '0'] = strtoull(value, NULL, 16);
    }
}

static void read_path_field(struct audit_parser *parser, struct audit_path *path, struct bytes name,
                            const char *value)
{
    enum {
        TYPE_BITS = 0170000,
        DIRECTORY = 040000
    };

    if (bytes_is(name, "name")) {
        path->name = decoded(parser, value);
    } else if (bytes_is(name, "mode")) {
        path->is_directory = (strtoul(value, NULL, 8) & TYPE_BITS) == DIRECTORY;
    } else if (bytes_is(name, "nametype") || bytes_is(name, "objtype")) {
        path->is_parent = strcmp(value, "PARENT") == 0;
        path->is_created = strcmp(value, "CREATE") == 0;
    }
}

/* a1="word", or a long word in pieces: a1_len=N a1[0]=... a1[1]=... */
static void read_argument(struct audit_parser *parser, struct bytes name, const char *value)
{
    int64_t index;

    if (!bytes_skip(&name, "a") || !bytes_take_integer(&name, &index) || bytes_is(name, "_len"))
        return;

    if (name.size && !bytes_is(name, "[0]") && parser->argv.size)
        parser->argv.size--;
    decode(&parser->argv, bytes_of(value));
    buffer_add_byte(&parser->argv, '\0');
}

static void read_record(struct audit_parser *parser)
{
    struct audit_fields *fields = parser->fields;
    int type = auparse_get_type(parser->state);
    struct audit_path path = {0};
    int64_t item = -1;

    for (int more = auparse_first_field(parser->state); more > 0;
         more = auparse_next_field(parser->state)) {
        struct bytes name = bytes_of(auparse_get_field_name(parser->state));
        const char *value = auparse_get_field_str(parser->state);

        if (!value)
            continue;

        if (type == AUDIT_SYSCALL || (type == RECORD_URINGOP && !fields->call.data)) {
            read_call_field(parser, name, value);
        } else if (type == AUDIT_EXECVE) {
            read_argument(parser, name, value);
        } else if (type == AUDIT_PATH && bytes_is(name, "item")) {
            bytes_to_integer(bytes_of(value), &item);
        } else if (type == AUDIT_PATH) {
            read_path_field(parser, &path, name, value);
        } else if (type == AUDIT_CWD && bytes_is(name, "cwd")) {
            fields->cwd = decoded(parser, value);
        } else if (type == AUDIT_SOCKADDR && bytes_is(name, "saddr")) {
            fields->address = decoded(parser, value);
        } else if (type == RECORD_OPENAT2 && bytes_is(name, "oflag")) {
            fields->open_flags = strtoull(value, NULL, 8);
            fields->has_open_flags = true;
        }
    }

    if (item >= 0 && item < AUDIT_PATH_LIMIT) {
        fields->paths[item] = path;
        if (fields->path_count <= (size_t)item)
            fields->path_count = (size_t)item + 1;
    }
}

static void read_line(struct audit_parser *parser, struct bytes line)
{
    enter_library();
    if (auparse_new_buffer(parser->state, line.data, line.size) == 0 &&
        auparse_next_event(parser->state) > 0 && errno != ENOMEM &&
        auparse_first_record(parser->state) > 0)
        read_record(parser);
    leave_library(parser);
}

struct audit_fields audit_parser_read(struct audit_parser *parser, struct arena *arena,
                                      struct bytes lines)
{
    struct audit_fields fields = {0};

    parser->arena = arena;
    parser->fields = &fields;
    buffer_clear(&parser->argv);

    /* One at a time, since libauparse clears errno as it begins each record. */
    while (lines.size) {
        struct bytes rest = lines;

        bytes_cut(&rest, '\n');
        read_line(parser, bytes_head(lines, lines.size - rest.size));
        lines = rest;
    }

    parser->fields = NULL;
    if (parser->argv.size)
        fields.argv = arena_copy(arena, buffer_bytes(&parser->argv));
    return fields;
}

#else

struct audit_parser *audit_parser_new(struct reader *reader)
{
    error_set(reader->error,
              "%s: this build cannot read auditd logs; install libauparse-dev and build again",
              source_name(reader->source));
    return NULL;
}

void audit_parser_free(struct audit_parser *parser)
{
    (void)parser;
}

struct audit_fields audit_parser_read(struct audit_parser *parser, struct arena *arena,
                                      struct bytes lines)
{
    (void)parser;
    (void)arena;
    (void)lines;
    return (struct audit_fields){0};
}

#endif
