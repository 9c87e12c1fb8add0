#include "pipeline/other_files.h"

#include <ctype.h>

#include "base/path.h"
#include "input/common/head.h"
#include "pipeline/sample.h"

enum {
    HEAD_SIZE = 16 << 20,
    TITLE_SIZE = 1000,
    TAR_MARK_OFFSET = 257,
};

static const char *const recording_suffixes[] = {
    "strace", "trace", "jsonl", "ndjson", "har", "sse", NULL,
};

static const char *const packing_suffixes[] = {
    "gz", "zst", "xz",  "bz2", "lz4", "lzma", "lz",  "br",
    "Z",  "zip", "gpg", "age", "enc", "part", "tmp", NULL,
};

static const char *const document_suffixes[] = {
    "md", "markdown", "rst", "adoc", "html", "htm", "pdf", "docx", "xlsx", "dot",  "sarif", "csv",
    "py", "js",       "mjs", "ts",   "sh",   "c",   "go",  "rs",   "yml",  "yaml", NULL,
};

static const char *const document_names[] = {
    "readme", "notes", "note", "todo", "license", "changelog", "makefile", NULL,
};

/* `check` writes nothing when all is well, and a shell empties a file before any tool writes. */
static const char *const output_names[] = {
    "check", "findings", "diff", "graph", "report", "summary", "steps", "effects", NULL,
};

/* The first JSON value of each output has these keys, and that `type` if one is given. */
static const struct {
    const char *type;
    const char *keys[2];
} outputs[] = {
    {NULL, {"mcpsift_report"}},  {NULL, {"mcpsift_policy"}},   {NULL, {"mcpsift_bundle"}},
    {NULL, {"$schema", "runs"}}, {"summary", {"differences"}}, {"graph", {"edges"}},
    {"rule", {"rule"}},          {"finding", {"rule"}},        {"gap", {"rule"}},
    {NULL, {"mcpsift_summary"}},
};

/* An archive names its members in plain text, and matters only if one may be a recording. */
static const struct packing {
    const char *mark;
    size_t offset;
    bool is_archive;
    const char *advice;
} packings[] = {
    {"\xfd\x37zXZ", 0, false, "it is compressed with xz; unpack it, or use gzip or zstd"},
    {"BZh", 0, false, "it is compressed with bzip2; unpack it, or use gzip or zstd"},
    {"\x04\x22\x4d\x18", 0, false, "it is compressed with lz4; unpack it, or use gzip or zstd"},
    {"LZIP", 0, false, "it is compressed with lzip; unpack it, or use gzip or zstd"},
    {"\x1f\x8b", 0, false, "it is compressed twice; unpack it"},
    {"\x28\xb5\x2f\xfd", 0, false, "it is compressed twice; unpack it"},
    {"7z\xbc\xaf\x27\x1c", 0, false, "it is a 7z archive; unpack it"},
    {"PK\x03\x04", 0, true, "it is a zip archive; unpack it"},
    {"ustar", TAR_MARK_OFFSET, true, "it is a tar archive; unpack it"},
};

static const char *const member_marks[] = {
    ".strace", ".jsonl", ".har", ".log", "manifest.json", NULL,
};

/* Names */

/* Takes what follows the last dot from the end of `name`. */
static struct bytes take_suffix(struct bytes *name)
{
    size_t size = name->size;

    while (size && name->data[size - 1] != '.')
        size--;
    if (!size)
        return BYTES("");

    struct bytes suffix = bytes_from(*name, size);

    name->size = size - 1;
    return suffix;
}

static struct bytes unpacked_name(const char *path)
{
    struct bytes name = path_name(bytes_of(path));
    struct bytes shorter = name;

    while (bytes_among(take_suffix(&shorter), packing_suffixes))
        name = shorter;
    return name;
}

static bool is_among_ignoring_case(struct bytes word, const char *const *words)
{
    while (*words && !bytes_is_ignoring_case(word, *words))
        words++;
    return *words != NULL;
}

static bool is_named_as_document(const char *path)
{
    struct bytes name = unpacked_name(path);
    struct bytes suffix = take_suffix(&name);

    return is_among_ignoring_case(suffix, document_suffixes) ||
           ((!suffix.size || bytes_is(suffix, "txt")) &&
            is_among_ignoring_case(name, document_names));
}

bool file_is_named_as_recording(const char *path)
{
    struct bytes name = unpacked_name(path);

    return bytes_among(take_suffix(&name), recording_suffixes) && !bytes_among(name, output_names);
}

static void skip_digits(struct bytes *rest)
{
    while (rest->size && isdigit((unsigned char)rest->data[0]))
        *rest = bytes_from(*rest, 1);
}

bool files_are_of_one_series(const char *first, const char *second)
{
    struct bytes left = unpacked_name(first);
    struct bytes right = unpacked_name(second);

    for (;; left = bytes_from(left, 1), right = bytes_from(right, 1)) {
        skip_digits(&left);
        skip_digits(&right);
        if (!left.size || !right.size || left.data[0] != right.data[0])
            return !left.size && !right.size;
    }
}

/* Contents */

static struct bytes head_of(struct source *source)
{
    return bytes_head(source_peek(source, HEAD_SIZE), HEAD_SIZE);
}

static bool is_message(const struct wire *value)
{
    return wire_get(value, "jsonrpc") || (wire_get(value, "method") && wire_get(value, "id"));
}

/* A server can put any text at the start of a transcript, but cannot take the messages out. */
static bool has_line_of_protocol(struct bytes head)
{
    struct wire_scanner scanner = {0};
    bool found = false;

    while (head.size && !found) {
        struct bytes line = bytes_cut(&head, '\n');
        size_t stop;

        found = bytes_starts(line, "{") && bytes_contains(line, "\"jsonrpc\"") &&
                wire_scan(&scanner, line, &stop) == WIRE_OK && wire_get(scanner.values, "jsonrpc");
    }
    wire_scanner_free(&scanner);
    return found;
}

static bool opens_output(const struct wire *value)
{
    for (size_t row = 0; row < COUNT_OF(outputs); row++) {
        const char *const *keys = outputs[row].keys;

        if ((!outputs[row].type || wire_is(wire_get(value, "type"), outputs[row].type)) &&
            wire_get(value, keys[0]) && (!keys[1] || wire_get(value, keys[1])))
            return true;
    }
    return false;
}

bool file_is_own_output(struct source *source)
{
    struct bytes start = bytes_trim(source_window(source));

    return bytes_starts(start, "{") && head_opens_with(start, opens_output) &&
           !has_line_of_protocol(head_of(source));
}

static bool is_mostly_protocol(struct bytes head)
{
    size_t lines = 0;
    size_t messages = 0;

    while (head.size) {
        struct bytes line = bytes_trim(bytes_cut(&head, '\n'));

        lines += line.size > 0;
        messages += bytes_contains(line, "\"jsonrpc\"");
    }
    return messages > 1 && 2 * messages > lines;
}

static bool has_request(struct source *source, const struct format *format)
{
    struct sample sample = {0};

    sample_take(&sample, &(struct recording){source, format}, 1);
    sample_free(&sample);
    return sample.has_requests;
}

/* Messages over several lines, in an array, or after a Content-Length. */
static bool is_laid_out(struct bytes head)
{
    head = bytes_trim(head);
    return (bytes_starts(head, "{") || bytes_starts(head, "[") || bytes_starts(head, "Content-")) &&
           head_has_records(head, is_message);
}

/* One line that looks like a message is enough to try a file that the user names, not to pick one.
 */
static bool is_prose(struct source *source, const struct format *format)
{
    static const char *const lenient_formats[] = {"jsonrpc", "prefixed", NULL};

    if (!format || !bytes_among(bytes_of(format->name), lenient_formats) ||
        is_mostly_protocol(source_window(source)) || is_laid_out(source_window(source)) ||
        has_line_of_protocol(head_of(source)))
        return false;

    return bytes_contains(bytes_head(source_window(source), TITLE_SIZE), "\n\nRESULT   ") ||
           !(file_is_named_as_recording(source_name(source)) || has_request(source, format));
}

static const struct packing *packing_of(const struct source *source)
{
    for (size_t row = 0; row < COUNT_OF(packings); row++) {
        if (bytes_starts(bytes_from(source_window(source), packings[row].offset),
                         packings[row].mark))
            return &packings[row];
    }
    return NULL;
}

static bool may_hold_recording(struct bytes archive)
{
    return bytes_contains_any(archive, member_marks) || archive.size == HEAD_SIZE;
}

bool file_is_harmless(struct source *source, const struct sniffed *sniffed)
{
    const struct packing *packing = packing_of(source);

    if (is_named_as_document(source_name(source)))
        return sniffed->kind != FILE_STEPS && !is_mostly_protocol(head_of(source));
    if (packing)
        return packing->is_archive && !may_hold_recording(head_of(source));

    return file_is_own_output(source) || is_prose(source, sniffed->format);
}

const char *file_packing(const struct source *source)
{
    const struct packing *packing = packing_of(source);

    return packing ? packing->advice : NULL;
}
