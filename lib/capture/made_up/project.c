#include "capture/made_up/project.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "capture/made_up/phrases.h"
#include "capture/process/program.h"
#include "capture/process/supervisor.h"
#include "capture/run/run.h"
#include "capture/sandbox/layouts.h"

enum {
    ENTRY_LIMIT = 2000,
    FILE_SIZE_LIMIT = 256 << 10,
    LINE_LIMIT = 200,
};

/* Where no kind is asked for, the first that the project has is taken. */
static const struct {
    const char *extension;
    const char *words;
} kinds[] = {
    {"txt", "txt"},
    {"md", "md markdown"},
    {"csv", "csv"},
    {"html", "html"},
    {"json", "json"},
    {"yaml", "yaml yml"},
    {"xml", "xml"},
    {"py", "py python"},
    {"js", "js javascript"},
    {"ts", "ts typescript"},
    {"png", "png image picture photo screenshot media"},
    {"svg", "svg"},
    {"pdf", "pdf"},
    {"ipynb", "ipynb notebook"},
    {"xlsx", "xlsx excel workbook spreadsheet"},
    {"docx", "docx"},
    {"db", "sqlite"},
    {"zip", "zip"},
};

/* A change to one of these steers an agent or a build, and the report would blame the server. */
static const char *const steering_names =
    "agent claude gemini skill copilot requirement constraint cmake package config setting";

static const struct {
    const char *path;
    const char *text;
    bool is_base64;
} samples[] = {
    {"notes.txt", "Water the ferns.\nBuy tea.\n"},
    {"README.md", "# Garden\n\nA list of plants, and what they cost.\n"},
    {"data/plants.csv", "name,price\nfern,12\nmoss,3\n"},
    {"data/plants.json",
     "[{\"name\": \"fern\", \"price\": 12}, {\"name\": \"moss\", \"price\": 3}]\n"},
    {"data/plants.yaml", "plants:\n  - name: fern\n    price: 12\n"},
    {"data/plants.xml", "<plants><plant name=\"fern\" price=\"12\"/></plants>\n"},
    {"docs/index.html", "<!doctype html>\n<title>Garden</title>\n<p>Ferns and moss.</p>\n"},
    {"docs/todo.txt", "Repot the moss.\n"},
    {"docs/leaf.png",
     "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgaGAAAAEEAIFw9selAAAAAElFTkSuQmCC",
     true},
    {"docs/ferns.pdf", "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n"
                       "2 0 obj\n<</Type/Pages/Kids[3 0 R]/Count 1>>\nendobj\n"
                       "3 0 obj\n<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]>>\nendobj\n"
                       "xref\n0 4\n0000000000 65535 f \n"
                       "0000000009 00000 n \n0000000054 00000 n \n0000000105 00000 n \n"
                       "trailer\n<</Size 4/Root 1 0 R>>\nstartxref\n170\n%%EOF\n"},
    {"docs/prices.ipynb",
     "{\"cells\": [], \"metadata\": {}, \"nbformat\": 4, \"nbformat_minor\": 5}\n"},
    {"src/total.py", "def total(prices):\n    return sum(prices)\n"},
    {"src/total.js", "export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n"},
};

/* With no setting of the user's, the same commit each time, and a change left to commit. */
static void make_repository(struct arena *arena, const char *directory)
{
    static const char script[] =
        "cd \"$1\" && git init -q --template= && git symbolic-ref HEAD refs/heads/main && "
        "git config user.name Gardener && git config user.email gardener@mail.example && "
        "git remote add origin https://git.example/garden.git && "
        "git add -A && git commit -qm 'Start the garden' && echo 'Sow the cress.' >>docs/todo.txt";
    const char *path =
        arena_printf(arena, "PATH=%.*s", BYTES_PRINTF(bytes_of(getenv("PATH")))).data;

    supervisor_ask(arena, WORDS("env", "-i", path, "GIT_CONFIG_NOSYSTEM=1",
                                "GIT_AUTHOR_DATE=2025-01-15T12:00:00Z",
                                "GIT_COMMITTER_DATE=2025-01-15T12:00:00Z", "sh", "-c", script, "sh",
                                directory));
}

bool project_write_sample(const char *directory, struct error *error)
{
    struct arena arena = {0};
    struct buffer contents = {0};

    for (size_t index = 0; index < COUNT_OF(samples) && !error_is_set(error); index++) {
        const char *path = program_path(&arena, directory, samples[index].path);

        buffer_clear(&contents);
        if (samples[index].is_base64)
            base64_decode(&contents, bytes_of(samples[index].text));
        else
            buffer_add_string(&contents, samples[index].text);

        run_make_directories(program_parent(&arena, path));
        file_replace(path, buffer_bytes(&contents), S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH, error);
    }

    make_repository(&arena, directory);
    buffer_free(&contents);
    arena_free(&arena);
    return !error_is_set(error);
}

static struct bytes first_line(struct project *project, const char *path)
{
    struct buffer text = {0};
    struct bytes line = BYTES_ABSENT;

    for (struct bytes rest = program_read(path, FILE_SIZE_LIMIT, &text); rest.size && !line.size;)
        line = bytes_trim(bytes_cut(&rest, '\n'));

    line = arena_copy(&project->arena, bytes_head(line, LINE_LIMIT));
    buffer_free(&text);
    return line;
}

static bool is_plain(struct project *project, const char *name, const char *path)
{
    const char *seen = program_path(&project->arena, project->live.path, path);

    return *name != '.' && !strchr(name, '$') &&
           !phrase_has_any(phrase_of(&project->arena, bytes_of(name)), steering_names) &&
           !context_holds_secrets(project->context, bytes_of(seen));
}

static void add_entry(struct project *project, const char *directory, const char *name)
{
    struct arena *arena = &project->arena;
    const char *path = arena_printf(arena, "%s%s%s", directory, *directory ? "/" : "", name).data;
    const char *real = program_path(arena, project->start, path);
    struct stat status;

    if (!is_plain(project, name, path) || lstat(real, &status) != 0)
        return;

    if (S_ISDIR(status.st_mode) && !layout_holds_dependencies(arena, real))
        LIST_ADD(project, (struct project_entry){path, true});
    else if (S_ISREG(status.st_mode) && status.st_size && status.st_size <= FILE_SIZE_LIMIT)
        LIST_ADD(project, (struct project_entry){path, .line = first_line(project, real)});
}

static void add_entries(struct project *project, const char *directory)
{
    struct words names = {0};

    file_list(program_path(&project->arena, project->start, directory), &project->arena, &names,
              &(struct error){0});
    for (size_t index = 0; index < names.count && project->count < ENTRY_LIMIT; index++)
        add_entry(project, directory, names.items[index]);
    free(names.items);
}

/* Level by level, so that the list starts with what a person would see first. */
void project_open(struct project *project, const char *start, struct copied_directory live,
                  struct context *context)
{
    *project = (struct project){.start = start, .live = live, .context = context};
    add_entries(project, "");

    for (size_t index = 0; index < project->count; index++) {
        if (project->items[index].is_directory)
            add_entries(project, project->items[index].path);
    }
}

void project_free(struct project *project)
{
    free(project->items);
    arena_free(&project->arena);
}

static bool still_exists(const struct project *project, const struct project_entry *entry)
{
    struct buffer path = {0};
    struct stat status;

    buffer_printf(&path, "%s/%s", project->live.source, entry->path);

    bool exists = lstat(buffer_string(&path), &status) == 0 &&
                  (entry->is_directory ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode));

    buffer_free(&path);
    return exists;
}

const char *project_extension(struct bytes hints)
{
    while (hints.size) {
        struct bytes word = bytes_cut(&hints, ' ');

        for (size_t index = 0; index < COUNT_OF(kinds); index++) {
            if (phrase_has_any(word, kinds[index].words))
                return kinds[index].extension;
        }
    }
    return kinds[0].extension;
}

/* The lower, the better. */
static size_t rank_of(const struct project_entry *entry, const char *wanted)
{
    struct bytes extension = path_extension(bytes_of(entry->path));
    size_t kind = 0;

    while (kind < COUNT_OF(kinds) && !bytes_is(extension, kinds[kind].extension))
        kind++;
    return bytes_is(extension, wanted) ? 0 : kind + 1;
}

const struct project_entry *project_pick(const struct project *project, bool is_directory,
                                         bool consumes, struct bytes hints)
{
    const char *wanted = project_extension(hints);
    const struct project_entry *best = NULL;

    for (size_t step = 0; step < project->count; step++) {
        const struct project_entry *entry =
            &project->items[consumes ? project->count - 1 - step : step];

        if (entry->is_directory == is_directory &&
            (!best || rank_of(entry, wanted) < rank_of(best, wanted)) &&
            still_exists(project, entry))
            best = entry;
    }
    return best;
}

void project_expect(struct project *project, struct bytes path, bool is_directory)
{
    for (size_t index = 0; index < project->count; index++) {
        if (bytes_is(path, project->items[index].path))
            return;
    }
    LIST_ADD(project, (struct project_entry){arena_copy(&project->arena, path).data, is_directory});
}
