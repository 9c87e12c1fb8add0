#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/digest.h"

enum {
    READ_SIZE = 64 << 10,
};

bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error)
{
    FILE *stream = fopen(path, "rb");
    size_t got;

    if (!stream)
        return error_set_system(error, "%s", path);

    buffer_clear(out);
    do {
        got = fread(buffer_reserve(out, READ_SIZE), 1, READ_SIZE, stream);
        out->size += got;
    } while (got && out->size <= limit);

    bool read = !ferror(stream) || error_set_system(error, "%s", path);

    fclose(stream);
    return read && (out->size <= limit ||
                    error_set(error, "%s: larger than the limit of %zu bytes", path, limit));
}

static bool write_all(int descriptor, struct bytes contents)
{
    while (contents.size) {
        ssize_t written = write(descriptor, contents.data, contents.size);

        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            contents = bytes_from(contents, (size_t)written);
    }
    return true;
}

/* Closes `descriptor` either way. */
static bool fill(int descriptor, struct bytes contents, mode_t mode)
{
    mode_t mask = umask(0077);

    umask(mask);

    bool filled = fchmod(descriptor, mode & ~mask) == 0 && write_all(descriptor, contents);

    return close(descriptor) == 0 && filled;
}

/* Renaming over /dev/stdout or a named pipe would replace it. */
static bool write_special(const char *path, struct bytes contents, struct error *error)
{
    FILE *stream = fopen(path, "wb");

    if (!stream)
        return error_set_system(error, "%s", path);

    bool written = file_print(stream, contents, error);

    fclose(stream);
    return written;
}

bool file_replace(const char *path, struct bytes contents, mode_t mode, struct error *error)
{
    struct buffer temporary = {0};
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_special(path, contents, error);

    buffer_printf(&temporary, "%s.XXXXXX", path);

    int descriptor = mkstemp(temporary.data);
    bool replaced =
        descriptor >= 0 && fill(descriptor, contents, mode) && rename(temporary.data, path) == 0;

    if (!replaced)
        error_set_system(error, "cannot write %s", path);
    if (!replaced && descriptor >= 0)
        unlink(temporary.data);

    buffer_free(&temporary);
    return replaced;
}

bool file_print(FILE *stream, struct bytes contents, struct error *error)
{
    if ((contents.size && fwrite(contents.data, contents.size, 1, stream) != 1) || fflush(stream))
        return error_set_system(error, "cannot write the output");
    return true;
}

/* strverscmp would do, but only glibc and musl have it. */
static int compare_names(const void *left_name, const void *right_name)
{
    const char *left = *(const char *const *)left_name;
    const char *right = *(const char *const *)right_name;

    while (*left && *right) {
        size_t left_digits = strspn(left, "0123456789");
        size_t right_digits = strspn(right, "0123456789");

        if (left_digits && right_digits && left_digits != right_digits)
            return left_digits < right_digits ? -1 : 1;
        if (*left != *right)
            break;
        left++;
        right++;
    }
    return (unsigned char)*left - (unsigned char)*right;
}

bool file_list(const char *directory, struct arena *arena, struct words *names, struct error *error)
{
    DIR *listing = opendir(directory);
    size_t first = names->count;

    if (!listing)
        return error_set_system(error, "%s", directory);

    for (struct dirent *entry; (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            words_add(names, arena_copy(arena, bytes_of(entry->d_name)).data);
    }
    closedir(listing);

    if (names->count > first)
        qsort(names->items + first, names->count - first, sizeof *names->items, compare_names);
    return true;
}

bool file_digest(const char *path, struct digest *digest)
{
    FILE *file = path && file_is_regular(path) ? fopen(path, "re") : NULL;
    struct hasher hasher;
    char block[1 << 15];

    if (!file)
        return false;

    hasher_begin(&hasher);
    while (!feof(file) && !ferror(file))
        hasher_add(&hasher, (struct bytes){block, fread(block, 1, sizeof block, file)});
    *digest = hasher_end(&hasher);

    bool is_whole = !ferror(file);

    fclose(file);
    return is_whole;
}

bool file_is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_directory(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_same(const char *first, const char *second)
{
    struct stat left;
    struct stat right;

    return stat(first, &left) == 0 && stat(second, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

FILE *file_open_temporary(struct error *error)
{
    const char *directory = getenv("TMPDIR");
    struct buffer path = {0};

    buffer_printf(&path, "%s/mcpsift-XXXXXX", directory && *directory ? directory : "/tmp");

    int descriptor = mkstemp(path.data);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w+b") : NULL;

    if (!file)
        error_set_system(error, "cannot make %s", path.data);
    if (descriptor >= 0)
        unlink(path.data);
    if (descriptor >= 0 && !file)
        close(descriptor);

    buffer_free(&path);
    return file;
}
