#include "capture/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assemble/known.h"
#include "base/file.h"
#include "capture/process/system.h"
#include "mcpsift/pipeline.h"

/* Its logs */

static void note_failure(struct log_file *log)
{
    error_set_system(&log->stopped, "%s could not be written", log->name);
    log->failed = true;
}

void log_write(struct log_file *log, char *text, size_t size)
{
    bool is_listed = scrubber_apply(log->scrubber, text, size);

    if (log->is_cut)
        return;

    if (size > log->limit - log->size)
        error_set(&log->stopped, "%s reached its limit of %zu MiB", log->name, log->limit >> 20);
    else if (is_listed && descriptor_write(log->file, (struct bytes){text, size}))
        log->size += size;
    else
        note_failure(log);

    log->is_cut = error_is_set(&log->stopped);
}

void log_take_back(struct log_file *log, size_t size)
{
    if (log->is_cut)
        return;

    log->size -= size;
    if (ftruncate(log->file, (off_t)log->size) != 0 || lseek(log->file, 0, SEEK_END) < 0)
        note_failure(log);
    log->is_cut = log->failed;
}

void log_cut(struct log_file *log, const char *reason)
{
    error_set(&log->stopped, "%s", reason);
    log->is_cut = true;
}

/* The directory */

#define RUN_MARK "mcpsift_run"
#define RUN_IGNORE ".gitignore"

enum {
    RUN_FORMAT_VERSION = 1,
    OWNER_FILE = S_IRUSR | S_IWUSR,
};

static const struct {
    const char *name;
    const char *role;
} files[RUN_FILE_COUNT] = {
    [RUN_SETUP] = {"setup.strace", "setup"},
    [RUN_TRACE] = {"trace.strace", "trace"},
    [RUN_TRANSCRIPT] = {"transcript.jsonl", "transcript"},
    [RUN_HTTP] = {RUN_ARCHIVE, "http"},
    [RUN_STDERR] = {"stderr.txt", "stderr"},
};

static const char *path_in(struct run *run, const char *name)
{
    return arena_printf(&run->arena, "%s/%s", run->path, name).data;
}

static enum run_claim refusal(const char *path, struct error *error)
{
    if (errno == EEXIST) {
        error_set(error, "%s already holds something; name a new directory with -o", path);
        return RUN_TAKEN;
    }

    error_set_system(error, "cannot record in %s", path);
    return RUN_REFUSED;
}

bool run_make_directories(const char *path)
{
    char *partial = bytes_duplicate(bytes_of(path));

    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(partial, S_IRWXU);
        *slash = '/';
    }
    free(partial);
    return mkdir(path, S_IRWXU) == 0;
}

/* -1 if it cannot be listed. */
static long count_entries(const char *path)
{
    struct arena arena = {0};
    struct words names = {0};
    bool is_listed = file_list(path, &arena, &names, &(struct error){0});

    free(names.items);
    arena_free(&arena);
    return is_listed ? (long)names.count : -1;
}

/* If it is not, errno says that it is taken. */
static bool is_empty_directory(const char *path)
{
    bool is_empty = count_entries(path) == 0;

    errno = EEXIST;
    return is_empty;
}

static int create(const char *directory, const char *name)
{
    struct buffer path = {0};

    buffer_printf(&path, "%s/%s", directory, name);

    int file = open(buffer_string(&path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, OWNER_FILE);

    buffer_free(&path);
    return file;
}

enum run_claim run_claim_directory(const char *path, struct error *error)
{
    if (!run_make_directories(path) &&
        !(errno == EEXIST && is_empty_directory(path) && chmod(path, S_IRWXU) == 0))
        return refusal(path, error);

    /* Of two recorders that start at once, the one that creates this file has the directory. */
    int file = create(path, RUN_IGNORE);
    bool written =
        file >= 0 &&
        descriptor_write(file, BYTES("# A recording holds every file that the server read.\n*\n"));
    enum run_claim claim = written ? RUN_CLAIMED : refusal(path, error);

    if (!written && file >= 0)
        run_release_directory(path);
    descriptor_close(&file);
    return claim;
}

void run_release_directory(const char *path)
{
    struct arena arena = {0};

    if (count_entries(path) == 1)
        unlink(arena_printf(&arena, "%s/" RUN_IGNORE, path).data);
    rmdir(path);
    arena_free(&arena);
}

enum run_claim run_open(struct run *run, const char *path, struct scrubber *scrubber,
                        size_t size_limit, struct error *error)
{
    *run = (struct run){
        .scrubber = scrubber,
        .size_limit = size_limit,
        .manifest = json_pack("{si sb ss s[]}", RUN_MARK, RUN_FORMAT_VERSION, "complete", false,
                              "started", clock_timestamp().text, "files"),
    };

    run->path = arena_copy(&run->arena, bytes_of(path)).data;

    enum run_claim claim = run_claim_directory(path, error);
    if (claim != RUN_CLAIMED)
        return claim;

    scrubber_list_in(scrubber, path_in(run, KNOWN_FILE));

    /* Whatever becomes of us from here on, the directory says that it is not complete. */
    return run_write(run, RUN_MANIFEST, run->manifest, error) ? RUN_CLAIMED : RUN_REFUSED;
}

static void list_file(struct run *run, enum run_file which)
{
    json_array_append_new(
        json_object_get(run->manifest, "files"),
        json_pack("{ss ss}", "name", files[which].name, "role", files[which].role));
}

struct log_file *run_add_log(struct run *run, enum run_file which, struct error *error)
{
    if (run->logs[which].name)
        return &run->logs[which];

    int file = create(run->path, files[which].name);

    if (file < 0) {
        error_set_system(error, "cannot create %s/%s", run->path, files[which].name);
        return NULL;
    }

    list_file(run, which);
    run->logs[which] =
        (struct log_file){files[which].name, run->scrubber, file, .limit = run->size_limit};
    return &run->logs[which];
}

bool run_share_setup(struct run *run, struct run *setup, struct error *error)
{
    const char *path = path_in(run, files[RUN_SETUP].name);

    list_file(run, RUN_SETUP);
    run->logs[RUN_SETUP].stopped = setup->logs[RUN_SETUP].stopped;
    return link(path_in(setup, files[RUN_SETUP].name), path) == 0 ||
           error_set_system(error, "cannot link %s", path);
}

json_t *run_section(struct run *run, const char *key)
{
    if (!json_object_get(run->manifest, key))
        json_object_set_new(run->manifest, key, json_object());

    return json_object_get(run->manifest, key);
}

bool run_write(struct run *run, const char *name, const json_t *value, struct error *error)
{
    struct buffer text = {0};

    tree_write(&text, value, 2);
    buffer_add_byte(&text, '\n');

    bool written = (scrubber_apply(run->scrubber, text.data, text.size) ||
                    error_set_system(error, "cannot write %s/" KNOWN_FILE, run->path)) &&
                   file_replace(path_in(run, name), buffer_bytes(&text), OWNER_FILE, error);

    buffer_free(&text);
    return written;
}

void run_add_known(const struct run *run, const json_t *notes)
{
    for (size_t index = 0; index < json_array_size(notes); index++) {
        if (!json_object_get(json_array_get(notes, index), "stand_in"))
            scrubber_list(run->scrubber, json_array_get(notes, index));
    }
}

bool run_is_cut(const struct run *run)
{
    return run->logs[RUN_TRACE].is_cut || run->logs[RUN_TRANSCRIPT].is_cut ||
           run->logs[RUN_HTTP].is_cut;
}

bool run_check_writes(const struct run *run, struct error *error)
{
    for (enum run_file which = 0; which < RUN_FILE_COUNT; which++) {
        if (run->logs[which].failed)
            return error_set(error, "%s/%s", run->path, run->logs[which].stopped.message);
    }
    return true;
}

bool run_finish(struct run *run, struct error *error)
{
    /* Standard error is no evidence, so a cut there does not spoil the recording. */
    for (enum run_file which = 0; which < RUN_STDERR; which++) {
        const struct error *stopped = &run->logs[which].stopped;

        if (error_is_set(stopped))
            tree_set_text(run_section(run, "capture"), "stopped", bytes_of(stopped->message));
    }

    /* A run that failed before its server started has no file that was cut. */
    if (error_is_set(error) && !run_is_cut(run))
        tree_set_text(run_section(run, "capture"), "stopped", bytes_of(error->message));

    json_object_set_new(run->manifest, "complete", json_true());
    return run_write(run, RUN_MANIFEST, run->manifest, error);
}

void run_read_back(const struct run *run, const struct options *options, unsigned stages,
                   struct sink *sink, struct error *error)
{
    const char *path = run->path;

    pipeline_run(options, &(struct words){&path, 1, 1}, stages, sink, error);
}

void run_free(struct run *run)
{
    for (enum run_file which = 0; which < RUN_FILE_COUNT; which++) {
        if (run->logs[which].name)
            descriptor_close(&run->logs[which].file);
    }

    if (run->scrubber)
        scrubber_stop_listing(run->scrubber, path_in(run, KNOWN_FILE));
    json_decref(run->manifest);
    arena_free(&run->arena);
    *run = (struct run){0};
}

static bool has_manifest(int parent, const char *name, const char *below)
{
    char path[PATH_MAX];
    char head[64];

    snprintf(path, sizeof path, "%s/%s" RUN_MANIFEST, name, below);
    int file = openat(parent, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;

    ssize_t size = pread(file, head, sizeof head, 0);

    close(file);
    return size > 0 && bytes_contains((struct bytes){head, (size_t)size}, "\"" RUN_MARK "\"");
}

bool run_is_recording(int parent, const char *name)
{
    return has_manifest(parent, name, "") || has_manifest(parent, name, "run1/");
}
