#include "report/summary/roster.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "report/document.h"
#include "json/tree.h"

bool roster_open(struct roster *roster, struct error *error)
{
    *roster = (struct roster){.file = file_open_temporary(error), .error = error};
    return roster->file != NULL;
}

void roster_close(struct roster *roster)
{
    if (roster->file)
        fclose(roster->file);
    for (size_t result = 0; result < ROW_RESULT_COUNT; result++)
        free(roster->rows[result].items);

    buffer_free(&roster->text);
    owners_free(&roster->owners);
    json_decref(roster->shared);
}

static struct roster_entry store(struct roster *roster, const json_t *row)
{
    buffer_clear(&roster->text);
    tree_write(&roster->text, row, 0);

    struct roster_entry entry = {roster->size, roster->text.size};

    if (fseeko(roster->file, entry.offset, SEEK_SET) != 0 ||
        fwrite(roster->text.data, entry.size, 1, roster->file) != 1 || fflush(roster->file) != 0)
        error_set_system(roster->error, "cannot write a temporary file");
    roster->size += (off_t)entry.size;
    return entry;
}

static json_t *load(struct roster *roster, struct roster_entry entry)
{
    buffer_clear(&roster->text);

    char *text = buffer_reserve(&roster->text, entry.size);
    bool is_read = fseeko(roster->file, entry.offset, SEEK_SET) == 0 &&
                   fread(text, entry.size, 1, roster->file) == 1;
    json_t *row = is_read ? tree_parse((struct bytes){text, entry.size}) : NULL;

    if (!row)
        error_set(roster->error, "cannot read a row back from a temporary file");
    return row ? row : json_object();
}

void roster_add(struct roster *roster, const json_t *row)
{
    enum row_result result = row_result(row);

    LIST_ADD(&roster->rows[result], store(roster, row));
    owners_add(&roster->owners, row);
    roster->count++;
}

static void complete_row(struct roster *roster, struct roster_entry *entry)
{
    json_t *row = load(roster, *entry);

    json_object_set_new(row, "shared_tools", owners_list_shared_by(&roster->owners, row));
    json_object_set_new(row, "mentions", owners_find_mentions(&roster->owners, row));
    roster->lacking_contract += report_flag(row, "lacks_contract");
    row_trim(row);
    *entry = store(roster, row);
    json_decref(row);
}

void roster_complete(struct roster *roster)
{
    for (size_t result = 0; result < ROW_RESULT_COUNT; result++) {
        for (size_t index = 0; index < roster->rows[result].count; index++)
            complete_row(roster, &roster->rows[result].items[index]);
    }
    roster->shared = owners_list_shared(&roster->owners);
}

json_t *roster_row(struct roster *roster, size_t index)
{
    size_t result = 0;

    while (index >= roster->rows[result].count)
        index -= roster->rows[result++].count;
    return load(roster, roster->rows[result].items[index]);
}

enum row_result roster_result(const struct roster *roster)
{
    for (enum row_result result = 0; result < ROW_RESULT_COUNT; result++) {
        if (roster->rows[result].count)
            return result;
    }
    return ROW_INCONCLUSIVE;
}
