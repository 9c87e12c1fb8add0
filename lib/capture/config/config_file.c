#include "capture/config/config_file.h"

#include "base/file.h"
#include "base/path.h"
#include "capture/process/program.h"

enum {
    CONFIG_SIZE_LIMIT = 64 << 20,
};

/* What different clients call the same thing. */
static const char *const servers_keys[] = {"mcpServers", "servers", "context_servers"};

/* A client starts the servers of these files in the workspace that holds them. */
static const char *const workspace_files[] = {
    "/.vscode/mcp.json",
    "/.vscode/settings.json",
    "/.gemini/settings.json",
    "/.mcp.json",
};

static size_t string_size(struct bytes text)
{
    size_t size = 1;

    while (size < text.size && text.data[size] != '"')
        size += text.data[size] == '\\' ? 2 : 1;
    return size + 1;
}

static size_t comment_size(struct bytes text)
{
    const char *end = bytes_find(bytes_from(text, 2), BYTES("*/"));

    if (bytes_starts(text, "//"))
        return bytes_cut(&text, '\n').size;

    return bytes_starts(text, "/*") && end ? (size_t)(end + 2 - text.data) : 0;
}

/* Editors allow comments and a last comma. Spaces take their place, so lines keep their numbers. */
static void blank_extensions(struct buffer *text)
{
    char *comma = NULL;

    for (size_t index = 0; index < text->size;) {
        struct bytes rest = bytes_from(buffer_bytes(text), index);
        size_t comment = *rest.data == '/' ? comment_size(rest) : 0;
        char byte = *rest.data;

        if (comment) {
            for (; comment; comment--, index++)
                text->data[index] = text->data[index] == '\n' ? '\n' : ' ';
            continue;
        }

        if (comma && (byte == '}' || byte == ']'))
            *comma = ' ';
        if (!strchr(" \t\r\n", byte))
            comma = byte == ',' ? text->data + index : NULL;
        index += byte == '"' ? string_size(rest) : 1;
    }
}

static json_t *servers_in(const json_t *root)
{
    for (size_t index = 0; index < COUNT_OF(servers_keys); index++) {
        if (json_object_get(root, servers_keys[index]))
            return json_object_get(root, servers_keys[index]);
    }
    return json_object_get(json_object_get(root, "mcp"), "servers");
}

/* Claude Code lists servers under each project's directory. The nearest one above ours counts. */
static json_t *own_project(const struct config_file *file, json_t *projects)
{
    const char *nearest = NULL;

    TREE_EACH_MEMBER (directory, project, projects) {
        if (program_is_within(file->directory, directory) &&
            json_object_size(servers_in(project)) &&
            (!nearest || program_is_within(directory, nearest)))
            nearest = directory;
    }
    return nearest ? json_object_get(projects, nearest) : NULL;
}

/* A server that the user names may be another project's, if only one has it. */
static json_t *only_project_with(json_t *projects, const char *name)
{
    json_t *found = NULL;
    size_t count = 0;

    TREE_EACH_MEMBER (directory, project, projects) {
        if (json_object_get(servers_in(project), name)) {
            found = project;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static void gather_servers(struct config_file *file, json_t *root)
{
    json_t *projects = json_object_get(root, "projects");

    json_object_update(file->servers, servers_in(root));
    json_object_update(file->servers, servers_in(own_project(file, projects)));

    if (file->wanted && !json_object_get(file->servers, file->wanted))
        json_object_update_missing(file->servers,
                                   servers_in(only_project_with(projects, file->wanted)));
}

/* An editor keeps the file in a hidden folder of the workspace. */
static void place_file(struct config_file *file, const char *path)
{
    const char *real = program_real_path(file->arena, ".");

    file->path = program_path(file->arena, real ? real : "/", path);
    file->folder = program_parent(file->arena, file->path);
    if (bytes_starts(path_name(bytes_of(file->folder)), "."))
        file->folder = program_parent(file->arena, file->folder);

    file->references = strstr(file->path, "/.gemini/") ? REFERENCES_BARE : REFERENCES_BRACED;
}

static bool read_document(struct config_file *file, const char *path, struct error *error)
{
    struct buffer text = {0};

    if (bytes_ends(bytes_of(path), ".toml"))
        return error_set(
            error,
            "%s: TOML is not read. For Codex, save what `codex mcp list --json` prints, "
            "and give that file",
            path);

    if (file_read(path, CONFIG_SIZE_LIMIT, &text, error)) {
        blank_extensions(&text);
        file->document = document_parse(path, buffer_bytes(&text), error);
    }

    buffer_free(&text);
    return file->document != NULL;
}

bool config_file_open(struct config_file *file, const char *path, struct error *error)
{
    file->servers = json_object();
    place_file(file, path);
    if (!read_document(file, path, error))
        return false;

    json_t *root = document_root(file->document);

    if (entries_from_codex(root, file->given, file->servers) ||
        entries_from_registry(file->document, file->given, file->wanted, file->servers, error))
        file->references = REFERENCES_NONE;
    else
        gather_servers(file, root);

    if (json_object_size(file->servers) || error_is_set(error))
        return !error_is_set(error);

    return json_object_get(root, "projects")
               ? error_set(error, "%s has no servers for %s; name their directory with --project",
                           path, file->directory)
               : error_set(error, "%s has no \"mcpServers\" or \"servers\"", path);
}

json_t *config_file_choose(const struct config_file *file, struct error *error)
{
    struct buffer names = {0};
    json_t *chosen = NULL;

    TREE_EACH_MEMBER (name, server, file->servers) {
        buffer_printf(&names, "%s%s", names.size ? ", " : "", name);
        if (file->wanted ? strcmp(name, file->wanted) == 0 : json_object_size(file->servers) == 1)
            chosen = server;
    }

    if (!chosen)
        error_set(error, "%s: choose with --server from %s", document_name(file->document),
                  buffer_string(&names));

    buffer_free(&names);
    return chosen;
}

static const char *directory_of(const struct config_file *file, const json_t *entry)
{
    TREE_EACH_MEMBER (directory, project,
                      json_object_get(document_root(file->document), "projects")) {
        TREE_EACH_MEMBER (name, server, servers_in(project)) {
            if (server == entry)
                return arena_copy(file->arena, bytes_of(directory)).data;
        }
    }

    for (size_t index = 0; index < COUNT_OF(workspace_files); index++) {
        if (bytes_ends(bytes_of(file->path), workspace_files[index]))
            return file->folder;
    }
    return NULL;
}

/* Such a file in the home is the user's own, and belongs to no workspace. */
const char *config_file_workspace(const struct config_file *file, const json_t *entry)
{
    const char *directory = entry ? directory_of(file, entry) : NULL;

    return program_is_within(file->home, directory) ? NULL : directory;
}

void config_file_close(struct config_file *file)
{
    json_decref(file->servers);
    document_free(file->document);
}
