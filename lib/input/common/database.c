#include "input/common/database.h"

#ifdef HAVE_SQLITE3

#include <sqlite3.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "input/common/value.h"

#define COPY_SIZE_LIMIT (INT64_C(16) << 30)

struct database {
    struct reader *reader;
    sqlite3 *connection;
    sqlite3_stmt *query;
};

/* False for a pipe or a compressed file. */
static bool is_plain_database(const char *path)
{
    FILE *file = strcmp(path, "-") != 0 && file_is_regular(path) ? fopen(path, "r") : NULL;
    char head[32];

    if (!file)
        return false;

    size_t size = fread(head, 1, sizeof head, file);

    fclose(file);
    return database_begins((struct bytes){head, size});
}

static bool copy_source(struct reader *reader, FILE *copy)
{
    int64_t size = 0;

    for (struct bytes window; (window = source_peek(reader->source, 1)).size;) {
        size += (int64_t)window.size;
        if (size > COPY_SIZE_LIMIT)
            return error_set(reader->error,
                             "%s: the database is past 16 GiB; give it as a plain file",
                             source_name(reader->source));
        if (!file_print(copy, window, reader->error))
            return false;
        source_consume(reader->source, window.size);
    }
    return true;
}

/* SQLite seeks, so a stream goes to a temporary file first. The caller removes it. */
static bool make_copy(struct reader *reader, char *path)
{
    int descriptor = mkstemp(path);

    if (descriptor < 0)
        return error_set_system(reader->error, "%s", path);

    FILE *copy = memory_require(fdopen(descriptor, "w"));
    bool copied = copy_source(reader, copy);

    fclose(copy);
    return copied;
}

/* Opened as immutable, SQLite makes no files beside it, but would miss rows that are in a log. */
static const char *uri_of(struct reader *reader, const char *path)
{
    bool has_log = access(arena_printf(&reader->arena, "%s-wal", path).data, F_OK) == 0;
    struct buffer uri = {0};

    buffer_add_string(&uri, "file:");
    for (const char *byte = path; *byte; byte++)
        buffer_printf(&uri, "%%%02X", (unsigned char)*byte);
    buffer_add_string(&uri, has_log ? "?mode=ro" : "?immutable=1");

    return arena_adopt(&reader->arena, &uri).data;
}

static bool prepare(struct database *database, const char *path, const struct records_plan *plan)
{
    struct reader *reader = database->reader;
    const char *query = arena_printf(&reader->arena, "SELECT rowid, * FROM %s ORDER BY %s, rowid",
                                     plan->table, plan->time_column)
                            .data;
    int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI;

    /* A view could run a query that never ends. */
    if (sqlite3_open_v2(uri_of(reader, path), &database->connection, flags, NULL) == SQLITE_OK &&
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL) ==
            SQLITE_OK &&
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL) ==
            SQLITE_OK &&
        sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, WIRE_SIZE_LIMIT) &&
        sqlite3_prepare_v2(database->connection, query, -1, &database->query, NULL) == SQLITE_OK)
        return true;

    return error_set(reader->error,
                     "%s: cannot read the database as %s's: %s; --from takes agentsight or kavach",
                     source_name(reader->source), reader->format->name,
                     sqlite3_errmsg(database->connection));
}

void database_close(struct database *database)
{
    if (!database)
        return;

    sqlite3_finalize(database->query);
    sqlite3_close(database->connection);
    free(database);
}

struct database *database_open(struct reader *reader, const struct records_plan *plan)
{
    struct database *database = memory_new(sizeof *database);
    const char *path = source_name(reader->source);
    bool opened;

    database->reader = reader;
    if (is_plain_database(path)) {
        opened = prepare(database, path, plan);
    } else {
        const char *directory = getenv("TMPDIR");
        char *copy = bytes_duplicate(
            arena_printf(&reader->arena, "%s/mcpsift-XXXXXX", directory ? directory : "/tmp"));

        opened = make_copy(reader, copy) && prepare(database, copy, plan);
        unlink(copy);
        free(copy);
    }

    if (opened)
        return database;
    database_close(database);
    return NULL;
}

static void add_column(struct buffer *json, struct reader *reader, sqlite3_stmt *query, int column)
{
    struct bytes name = bytes_of(memory_require((void *)sqlite3_column_name(query, column)));
    int type = sqlite3_column_type(query, column);
    struct bytes text = {(const char *)sqlite3_column_text(query, column), 0};
    bool holds_json = bytes_ends(name, "_json");

    text.size = (size_t)sqlite3_column_bytes(query, column);
    if (holds_json)
        name = arena_copy(&reader->arena, bytes_head(name, name.size - strlen("_json")));

    if (type == SQLITE_NULL)
        value_add_json(json, name.data, BYTES("null"));
    else if ((holds_json || type == SQLITE_INTEGER || type == SQLITE_FLOAT) &&
             wire_parse(&reader->scanner, text))
        value_add_json(json, name.data, text);
    else
        value_add_text(json, name.data, text);
}

bool database_next(struct database *database, struct record *record)
{
    struct reader *reader = database->reader;
    int status = sqlite3_step(database->query);
    struct buffer json = {0};

    if (status == SQLITE_ROW) {
        int count = sqlite3_column_count(database->query);

        /* A row that is past the limit comes out as no value. */
        for (int column = 1; column < count && json.size <= WIRE_SIZE_LIMIT; column++)
            add_column(&json, reader, database->query, column);

        int64_t rowid = sqlite3_column_int64(database->query, 0);

        *record = (struct record){"", value_close(reader, &json), (uint64_t)rowid};
        return true;
    }

    if (status != SQLITE_DONE)
        error_set(reader->error, "%s: cannot read the database: %s", source_name(reader->source),
                  sqlite3_errmsg(database->connection));
    return false;
}

#else

struct database *database_open(struct reader *reader, const struct records_plan *plan)
{
    (void)plan;
    error_set(reader->error,
              "%s: this build cannot read SQLite databases; install libsqlite3-dev and build again",
              source_name(reader->source));
    return NULL;
}

bool database_next(struct database *database, struct record *record)
{
    (void)database;
    (void)record;
    return false;
}

void database_close(struct database *database)
{
    (void)database;
}

#endif

bool database_begins(struct bytes head)
{
    return bytes_equal(bytes_head(head, DATABASE_MARK.size), DATABASE_MARK);
}
