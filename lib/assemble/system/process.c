#include "assemble/system/process.h"

#include "base/escape.h"
#include "base/memory.h"

enum {
    ALL_ARGV_LIMIT = 8 << 20,
    SHORT_ARGV = 256,
    FORKED_ARGV_LIMIT = 1024,
};

/* Occasions */

static uint64_t mark_of(const struct attribution *attribution, int64_t during)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mark = (uint64_t)during * odd + attribution->phase + 1;

    for (size_t index = 0; index < attribution->call_count; index++)
        mark = ((mark ^ mark >> 29) + (uint64_t)attribution->calls[index] * 16) * odd;
    return mark ? mark : 1;
}

static const struct attribution *attribute(const struct system_log *log)
{
    static const struct attribution install = {.phase = PHASE_INSTALL};
    static const struct attribution unknown = {.phase = PHASE_UNKNOWN};

    if (log->options.install)
        return &install;

    return log->options.protocol_possible ? conversation_attribute(log->conversation, log->when)
                                          : &unknown;
}

/* Most lines leave the occasion as it was, so it is only copied when it differs. */
static void update_occasion(const struct live_process *process, struct occasion *occasion)
{
    const struct attribution *now = attribute(process->all->log);
    const struct attribution *own = process->owner.mark ? &process->owner.attribution : now;
    bool is_other =
        now->phase == PHASE_CALL && (own->phase != PHASE_CALL || own->calls[0] != now->calls[0]);
    int64_t during = is_other ? now->calls[0] : 0;
    uint64_t mark = mark_of(own, during);

    if (mark != occasion->mark)
        *occasion = (struct occasion){*own, during, mark};
}

struct occasion process_occasion(const struct live_process *process)
{
    struct occasion occasion = {0};

    update_occasion(process, &occasion);
    return occasion;
}

/* Steps */

struct bytes argv_spell(struct bytes words, struct arena *arena)
{
    struct buffer json = {0};

    if (!words.data)
        return BYTES_ABSENT;

    buffer_add_byte(&json, '[');
    while (words.size) {
        escape_json(&json, bytes_cut(&words, '\0'));
        buffer_add_string(&json, words.size ? "," : "");
    }
    buffer_add_byte(&json, ']');

    return arena_adopt(arena, &json);
}

static void set_author(struct author *author, const struct live_process *process)
{
    author->pid = process->pid;
    author->exe = process->image->exe;
    author->program = process->image->program;
    author->identity = process->image->identity + author->occasion.mark * 64;
}

void process_announce(struct live_process *process, struct process news)
{
    struct live_processes *all = process->all;
    struct author author = {.occasion = process->born};
    const struct image *image = process->image;

    /* A fork takes one line of the log, and must not repeat a huge command line. */
    struct bytes argv = bytes_head(image->argv, process->forked ? FORKED_ARGV_LIMIT : SIZE_MAX);

    news.parent = process->parent;
    news.forked = process->forked;
    news.argv = argv_spell(argv, &all->log->arena);
    news.argv_cut = image->argv_cut || argv.size < image->argv.size;
    if (!all->log->options.whole_machine || bytes_starts(buffer_bytes(&process->cwd), "/"))
        news.cwd = buffer_bytes(&process->cwd);

    set_author(&author, process);
    process->announced = true;
    pending_add_flows(all->pending, pending_add_process(all->pending, &author, &news),
                      &image->carried);
}

const struct author *process_author_unannounced(struct live_process *process)
{
    update_occasion(process, &process->author.occasion);
    set_author(&process->author, process);
    return &process->author;
}

const struct author *process_author(struct live_process *process)
{
    if (!process->watched)
        return NULL;

    if (!process->announced)
        process_announce(process, blank_process);
    return process_author_unannounced(process);
}

struct pending_step *process_add_effect(struct live_process *process, const struct effect *effect)
{
    return pending_add(process->all->pending, process_author(process), effect);
}

void process_settle_exec(struct live_process *process)
{
    struct live_processes *all = process->all;
    struct postponed_effect *missed = &process->missed_exec;

    if (!missed->author)
        return;
    if (!process->announced)
        process_announce(process, blank_process);

    const struct flow_list *found = flows_begin_search(all->flows, missed->at);

    flows_search(all->flows, process->missed_argv);
    pending_add_flows(all->pending, pending_add_postponed(all->pending, missed), found);
    missed->author = NULL;
}

/* Its life */

static void release_image(struct live_process *process)
{
    struct image *image = process->image;

    if (!image || --image->references)
        return;

    process->all->argv_size -= image->argv.size;
    free(image->carried.items);
    arena_free(&image->arena);
    free(image);
}

void process_set_program(struct live_process *process, struct bytes exe, struct bytes program,
                         struct bytes argv)
{
    struct image *image = memory_new(sizeof *image);
    size_t limit = process->all->argv_size < ALL_ARGV_LIMIT ? ARGV_LIMIT : SHORT_ARGV;

    image->references = 1;
    image->exe = arena_copy(&image->arena, bytes_head(exe, PATH_LIMIT));
    image->program = arena_copy(&image->arena, bytes_head(program, PATH_LIMIT));
    image->argv = arena_copy(&image->arena, bytes_head(argv, limit));
    image->argv_cut = argv.size > limit;
    image->identity = table_hash(image->exe) * 3 + table_hash(image->program);

    release_image(process);
    process->all->argv_size += image->argv.size;
    process->image = image;
    process->forked = process->announced = false;
}

void process_set_directory(struct live_process *process, struct buffer *directory,
                           struct bytes path)
{
    process->all->directories_size += path.size;
    process->all->directories_size -= directory->size;

    buffer_free(directory);
    if (path.size)
        buffer_add(directory, path);
}

void process_take_umask(struct live_process *process, const struct system_event *event)
{
    struct live_processes *all = process->all;

    if (!all->has_first_umask)
        all->first_umask = (uint32_t)event->number;
    all->has_first_umask = true;

    process->umask = event->mode & 0777;
    process->has_own_umask = process->umask != all->first_umask;
}

static void inherit(struct live_process *process, struct live_process *parent, uint32_t flags)
{
    process->parent = parent->pid;
    process->watched = parent->watched;
    process->forked = true;
    process->umask = parent->umask;
    process->has_own_umask = parent->has_own_umask;
    process->logged_exe = parent->logged_exe;
    process->image = parent->image;
    process->image->references++;
    process_set_directory(process, &process->cwd, buffer_bytes(&parent->cwd));
    process_set_directory(process, &process->root, buffer_bytes(&parent->root));

    if (flags & SYSTEM_SHARES_DESCRIPTORS) {
        process->descriptors = parent->descriptors;
        process->descriptors->references++;
    } else {
        process->descriptors = descriptors_copy(parent->descriptors);
    }

    process->born = process_occasion(parent);
    process->born.during = 0;
    process->born.mark = mark_of(&process->born.attribution, 0);

    enum phase phase = process->born.attribution.phase;

    if (parent->watched && (phase == PHASE_CALL || phase == PHASE_AMBIGUOUS))
        process->owner = process->born;
}

struct live_process *process_new(struct live_processes *all, int64_t pid,
                                 struct live_process *parent, uint32_t flags)
{
    struct live_process *process = memory_new(sizeof *process);

    process->all = all;
    process->pid = pid;

    if (parent) {
        inherit(process, parent, flags);
    } else {
        process_set_program(process, BYTES_ABSENT, BYTES_ABSENT, BYTES_ABSENT);
        process_set_directory(process, &process->cwd, BYTES("$PROJECT"));
        process->descriptors = descriptors_new(all->handles);
        process->born = process_occasion(process);
    }
    return process;
}

void process_end(struct live_process *process, const struct system_event *ending,
                 enum truth client_left)
{
    struct process news = blank_process;

    process_settle_exec(process);
    descriptors_release(process->descriptors);

    news.client_left = client_left;
    news.status = ending ? ending->number : process->status;
    if (ending && ending->text.size) {
        news.signal = bytes_head(ending->text, 16);
        news.status = 128 + vocabulary_find(signal_names, news.signal);
    }
    if (process->announced && (ending || process->exiting))
        process_announce(process, news);

    release_image(process);
    arena_free(&process->missed_exec.arena);
    process_set_directory(process, &process->cwd, BYTES_ABSENT);
    process_set_directory(process, &process->root, BYTES_ABSENT);
    free(process);
}
