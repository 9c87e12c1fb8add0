#include "capture/sandbox/secret_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/unescape.h"
#include "capture/process/program.h"
#include "capture/process/system.h"
#include "capture/sandbox/decoys.h"
#include "capture/sandbox/directory.h"
#include "capture/sandbox/layouts.h"
#include "redact/looks.h"
#include "redact/shapes.h"

/* Made-up values in the shape of real ones, so that a program which checks them goes on. */

enum {
    BASE64_MINIMUM = 16,
    /* What follows an issuer's prefix has to be most of the value. */
    BODY_MINIMUM = 12,
    UUID_SIZE = 36,
    UUID_VERSION = 14,
    UUID_VARIANT = 19,
    /* RSA keys take a tenth of a second each, so a folder of test keys shares some. */
    KEY_LIMIT = 8,
};

/* How many bytes at the front are an escape, which has to stay one. */
static size_t escape_size(struct bytes text)
{
    if (bytes_starts(text, "\\"))
        return bytes_starts(text, "\\u") ? strlen("\\u0000") : strlen("\\n");
    if (bytes_starts(text, "%") && text.size > 2 &&
        bytes_has_only(bytes_head(bytes_from(text, 1), 2), HEX_DIGITS))
        return strlen("%00");

    struct bytes entity = looks_take_word(bytes_from(text, 1), "");

    return bytes_starts(text, "&") && looks_listed(entity, " amp apos gt lt quot ")
               ? entity.size + 1
               : 0;
}

static char another_like(char byte, bool is_hex)
{
    if (is_digit(byte))
        return random_character(byte == '0' ? DIGITS : "123456789");
    if (is_upper(byte))
        return random_character(is_hex ? "ABCDEF" : UPPER_CASE);
    if (is_lower(byte) || (unsigned char)byte >= 0x80)
        return random_character(is_hex ? "abcdef" : LOWER_CASE);

    return byte;
}

static void add_characters(struct buffer *out, struct bytes value)
{
    size_t room = value.size > BODY_MINIMUM ? value.size - BODY_MINIMUM : 0;
    size_t kept = shapes_prefix_size(bytes_head(value, room));
    bool is_hex = bytes_has_only(bytes_from(value, kept), HEX_DIGITS "-");
    bool is_uuid = is_hex && value.size == UUID_SIZE && looks_like_id(value);

    for (size_t index = 0; index < value.size; index++) {
        if (index >= kept)
            kept = index + escape_size(bytes_from(value, index));
        if (index < kept || (is_uuid && (index == UUID_VERSION || index == UUID_VARIANT)))
            buffer_add_byte(out, value.data[index]);
        else
            buffer_add_byte(out, another_like(value.data[index], is_hex));
    }
}

/* In JSON its line ends are escapes, and in YAML its lines are indented. */
static void add_key(struct imitator *imitator, struct buffer *out, struct bytes written)
{
    struct bytes rest = written;
    struct bytes first_line = bytes_cut(&rest, '\n');
    struct bytes indent = bytes_between(rest.data, bytes_trim(rest).data);
    struct buffer model = {0};
    struct buffer key = {0};

    if (!unescape_layer(&model, written, ESCAPING_BACKSLASH))
        buffer_set(&model, written);

    struct table_entry *spare = table_put(&imitator->decoys, bytes_head(written, BASE64_MINIMUM));

    if (imitator->key_count++ < KEY_LIMIT || !spare->value) {
        keys_add_like(&key, buffer_bytes(&model));
        spare->value = (void *)arena_copy(&imitator->arena, bytes_trim(buffer_bytes(&key))).data;
    }

    for (struct bytes lines = bytes_of(spare->value); lines.size;) {
        buffer_add(out, bytes_cut(&lines, '\n'));
        if (lines.size && first_line.size == written.size)
            buffer_add_string(out, "\\n");
        else if (lines.size)
            buffer_printf(out, "\n%.*s", BYTES_PRINTF(indent));
    }

    buffer_free(&model);
    buffer_free(&key);
}

/* Its header names the algorithm and stays. Its claims may be personal. */
static void add_web_token(struct buffer *out, struct bytes value)
{
    struct arena arena = {0};

    buffer_add(out, bytes_cut(&value, '.'));
    buffer_add_byte(out, '.');
    bytes_cut(&value, '.');
    base64_encode(out,
                  arena_printf(&arena, "{\"sub\":\"%s\"}", random_text(&arena, LOWER_CASE, 14)));
    buffer_add_byte(out, '.');
    add_characters(out, value);
    arena_free(&arena);
}

static void imitate_text(struct imitator *imitator, struct buffer *out, struct bytes text,
                         const struct secret_parts *parts);

/* A login, a key or a certificate in base64 has to decode to one. False for anything else. */
static bool add_encoded(struct imitator *imitator, struct buffer *out, struct bytes value)
{
    struct buffer decoded = {0};
    struct buffer decoy = {0};
    bool is_base64 = value.size >= BASE64_MINIMUM && base64_decode(&decoded, value);
    struct bytes inner = buffer_bytes(&decoded);
    bool is_text = is_base64 && looks_printable(inner);
    struct secret_parts parts = {0};

    if (is_text && (bytes_starts(inner, "-----BEGIN ") || bytes_starts(inner, "{"))) {
        parts_of_file(&parts, BYTES(""), inner);
        imitate_text(imitator, &decoy, inner, &parts);
    } else if (is_text) {
        add_characters(&decoy, inner);
    } else if (is_base64 && bytes_ends(value, "=")) {
        /* The last character before the padding cannot be just any. */
        while (decoy.size < inner.size)
            buffer_add_byte(&decoy, random_character(DIGITS LOWER_CASE "\x80\xA5\xC3\xFE"));
    }

    bool is_added = decoy.size > 0;

    base64_encode(out, buffer_bytes(&decoy));
    free(parts.items);
    buffer_free(&decoded);
    buffer_free(&decoy);
    return is_added;
}

static void add_decoy(struct imitator *imitator, struct buffer *out, const struct secret_part *part)
{
    struct table_entry *entry = table_put(&imitator->decoys, part->text);
    size_t start = out->size;

    if (entry->value)
        buffer_add_string(out, entry->value);
    else if (strcmp(part->kind, KIND_PRIVATE_KEY) == 0)
        add_key(imitator, out, part->text);
    else if (bytes_starts(part->text, "eyJ") && bytes_contains(part->text, "."))
        add_web_token(out, part->text);
    else if (!add_encoded(imitator, out, part->text))
        add_characters(out, part->text);

    entry->value = (void *)arena_copy(&imitator->arena, bytes_from(buffer_bytes(out), start)).data;
}

/* Appends `text` with a decoy for each of its `parts`. */
static void imitate_text(struct imitator *imitator, struct buffer *out, struct bytes text,
                         const struct secret_parts *parts)
{
    const char *done = text.data;

    for (size_t index = 0; index < parts->count; index++) {
        const struct secret_part *part = &parts->items[index];

        if (part->text.data < done)
            continue;

        buffer_add(out, bytes_between(done, part->text.data));
        add_decoy(imitator, out, part);
        done = bytes_end(part->text);
    }

    buffer_add(out, bytes_between(done, bytes_end(text)));
}

static void imitator_free(struct imitator *imitator)
{
    table_free(&imitator->decoys, NULL);
    arena_free(&imitator->arena);
}

/* The files */

enum {
    /* A larger file of secrets is left empty, and a larger one of settings is data. */
    SECRETS_SIZE_LIMIT = 16 << 20,
    SETTINGS_SIZE_LIMIT = 1 << 20,
};

struct secret_search {
    struct secret_files *files;
    const char *path;
    const char *copy;
    const struct words *spared;
    struct buffer text;
    struct secret_parts parts;
    struct error *error;
};

/* In place, since its directory may be read-only. Its mode and times stay. */
static bool overwrite(const char *path, struct bytes contents, struct error *error)
{
    struct stat status;
    int file = lstat(path, &status) == 0 && chmod(path, S_IRUSR | S_IWUSR) == 0
                   ? open(path, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC)
                   : -1;
    bool written = (file >= 0 && descriptor_write(file, contents) &&
                    fchmod(file, status.st_mode & ACCESSPERMS) == 0 &&
                    futimens(file, (struct timespec[]){status.st_atim, status.st_mtim}) == 0) ||
                   error_set_system(error, "cannot write %s", path);

    descriptor_close(&file);
    return written;
}

/* Other settings keep all that is not evidently a secret, since they may be the task's data. */
static void keep_evident(struct secret_parts *parts)
{
    size_t count = 0;

    for (size_t index = 0; index < parts->count; index++) {
        if (part_is_evident(&parts->items[index]))
            parts->items[count++] = parts->items[index];
    }
    parts->count = count;
}

static bool may_hold_secrets(struct context *context, struct bytes path)
{
    if (!path_is_settings(path) && !bytes_starts(path_name(path), ".env"))
        return false;

    return !context_place(context, path, PLACE_CODE) && !program_is_script(path.data) &&
           !bytes_contains(path_name(path), "lock");
}

/* False if the file can be shown as it is. */
static bool make_decoy(struct secret_search *search, const char *path, const char *source,
                       off_t size, struct buffer *decoy)
{
    struct context *context = search->files->context;
    bool is_named = context_holds_secrets(context, bytes_of(path));

    if (!size ||
        (!is_named && (size > SETTINGS_SIZE_LIMIT || !may_hold_secrets(context, bytes_of(path)))))
        return false;
    if (!file_read(source, SECRETS_SIZE_LIMIT, &search->text, &(struct error){0}) ||
        memchr(search->text.data, '\0', search->text.size))
        return is_named;

    search->parts.count = 0;
    parts_of_file(&search->parts, bytes_of(path), buffer_bytes(&search->text));
    if (!is_named)
        keep_evident(&search->parts);

    imitate_text(&search->files->imitator, decoy, buffer_bytes(&search->text), &search->parts);
    return search->parts.count > 0;
}

static enum walk_answer visit(void *owner, const char *source, const struct stat *status)
{
    struct secret_search *search = owner;
    struct secret_files *files = search->files;
    struct arena arena = {0};
    struct buffer decoy = {0};
    const char *path = arena_printf(&arena, "%s%s", search->path,
                                    source + strlen(search->copy ? search->copy : search->path))
                           .data;
    bool is_spared = words_have(search->spared, path);
    bool is_skipped = S_ISDIR(status->st_mode) && layout_holds_no_settings(&arena, source);

    if (S_ISREG(status->st_mode) && !is_spared &&
        make_decoy(search, path, source, status->st_size, &decoy)) {
        LIST_ADD(files, (struct secret_file){
                            arena_copy(files->arena, bytes_of(path)).data,
                            search->copy ? arena_copy(files->arena, bytes_of(source)).data : NULL,
                            arena_copy(files->arena, buffer_bytes(&decoy)),
                        });
        if (search->copy)
            overwrite(source, buffer_bytes(&decoy), search->error);
    }

    buffer_free(&decoy);
    arena_free(&arena);
    return error_is_set(search->error) ? WALK_STOP : is_skipped ? WALK_SKIP : WALK_ON;
}

bool secret_files_find(struct secret_files *files, const char *path, const char *copy,
                       const struct words *spared, struct error *error)
{
    struct secret_search search = {files, path, copy, spared, .error = error};

    /* Every run of an audit gets the same decoys. */
    if (!copy && table_find(&files->searched, bytes_of(path)))
        return true;
    if (!copy)
        table_put(&files->searched, bytes_of(path));

    walk_tree(copy ? copy : path, visit, &search, error);
    buffer_free(&search.text);
    free(search.parts.items);
    return !error_is_set(error);
}

bool secret_file_restore(const struct secret_file *file, struct arena *arena, struct error *error)
{
    struct buffer text = {0};

    /* A link that the set-up left could lead the secret anywhere. */
    bool is_intact = bytes_is(bytes_of(program_real_path(arena, file->copy)), file->copy) &&
                     file_is_regular(file->copy) &&
                     file_read(file->copy, file->decoy.size, &text, &(struct error){0}) &&
                     bytes_equal(buffer_bytes(&text), file->decoy);
    bool is_restored = !is_intact || (file_read(file->path, SIZE_MAX / 2, &text, error) &&
                                      overwrite(file->copy, buffer_bytes(&text), error));

    buffer_free(&text);
    return is_restored;
}

void secret_files_free(struct secret_files *files)
{
    free(files->items);
    table_free(&files->searched, NULL);
    imitator_free(&files->imitator);
    *files = (struct secret_files){0};
}
