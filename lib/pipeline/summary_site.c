#include "pipeline/summary_site.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/ascii.h"
#include "base/file.h"
#include "base/url.h"
#include "report/render.h"
#include "report/summary/view.h"
#include "json/tree.h"

enum {
    PAGE_NAME_LIMIT = 100,
};

#define INDEX_PAGE "index.html"

/* A page from an earlier summary would be published with the new ones. */
bool site_open(struct site *site, struct error *error)
{
    struct arena arena = {0};
    struct words names = {0};

    if (mkdir(site->directory, ACCESSPERMS) != 0 && errno != EEXIST)
        error_set_system(error, "cannot make %s", site->directory);
    else if (file_list(site->directory, &arena, &names, error) && names.count)
        error_set(error, "%s is not empty; remove it, or name another directory", site->directory);

    table_put(&site->pages, BYTES(INDEX_PAGE));
    free(names.items);
    arena_free(&arena);
    return !error_is_set(error);
}

void site_free(struct site *site)
{
    table_free(&site->pages, NULL);
}

/* A new name that needs no escaping, and that no file system or web server takes for another. */
static struct bytes name_page(struct site *site, struct bytes audit)
{
    struct buffer name = {0};

    for (size_t index = 0; index < audit.size && index < PAGE_NAME_LIMIT; index++) {
        char byte = to_lower(audit.data[index]);

        buffer_add(&name, is_alphanumeric(byte) ? (struct bytes){&byte, 1} : BYTES("-"));
    }

    size_t stem = name.size;

    buffer_add_string(&name, ".html");
    for (size_t number = 2; table_find(&site->pages, buffer_bytes(&name)); number++) {
        name.size = stem;
        buffer_printf(&name, "-%zu.html", number);
    }

    struct bytes kept = table_put(&site->pages, buffer_bytes(&name))->key;

    buffer_free(&name);
    return kept;
}

static FILE *create_page(const struct site *site, const char *name, struct error *error)
{
    struct buffer path = {0};

    buffer_printf(&path, "%s/%s", site->directory, name);

    FILE *file = fopen(buffer_string(&path), "wx");

    if (!file)
        error_set_system(error, "cannot write %s", path.data);
    buffer_free(&path);
    return file;
}

void site_add_page(struct site *site, json_t *row, const json_t *report, struct error *error)
{
    struct bytes name = name_page(site, tree_get_text(row, "audit"));
    FILE *file = create_page(site, name.data, error);
    struct buffer page = {0};

    if (!file)
        return;

    report_render(&page, report, &(struct report_options){.format = "html"});
    file_print(file, buffer_bytes(&page), error);
    tree_set_text(row, "link", name);
    buffer_free(&page);
    fclose(file);
}

void site_add_index(struct site *site, struct roster *roster, bool all)
{
    struct page page = {create_page(site, INDEX_PAGE, roster->error), roster->error};

    if (page.stream) {
        summary_write_html(roster, &page, all);
        page_finish(&page);
        fclose(page.stream);
    }
}

/* The best page first. Recordings are never among them, since they are not redacted. */
static void find_page(struct buffer *path, const struct audit_operand *operand)
{
    static const char *const inside[] = {"report.html", "report.md", "report.txt", "report.json"};
    struct bytes stem = bytes_of(operand->path);

    if (operand->form == AUDIT_REPORTS) {
        stem.size -= bytes_ends(stem, ".json") ? strlen(".json") : 0;
        buffer_printf(path, "%.*s.html", BYTES_PRINTF(stem));
        if (!file_is_regular(buffer_string(path)))
            buffer_set(path, bytes_of(operand->path));
        return;
    }

    for (size_t index = 0; index < COUNT_OF(inside); index++) {
        buffer_clear(path);
        buffer_printf(path, "%s/%s", operand->path, inside[index]);
        if (file_is_regular(buffer_string(path)))
            return;
    }
}

/* An absolute path would lead nowhere once it is published, and may name the user. */
void site_link_in_place(json_t *row, const struct audit_operand *operand)
{
    struct buffer path = {0};
    struct buffer link = {0};

    find_page(&path, operand);
    if (operand->path[0] != '/' && file_is_regular(buffer_string(&path))) {
        for (struct bytes rest = buffer_bytes(&path); rest.size;) {
            url_escape(&link, bytes_cut(&rest, '/'));
            buffer_add_string(&link, rest.size ? "/" : "");
        }
        tree_set_text(row, "link", buffer_bytes(&link));
    }

    buffer_free(&path);
    buffer_free(&link);
}
