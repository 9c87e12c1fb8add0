#include "pipeline/ahead.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "step/step.h"

enum {
    WORKER_LIMIT = 4,
    BATCH_SIZE = 1 << 20,
    STACK_SIZE = 8 << 20,

    /* Less input is read within a tenth of a second, and threads would only add to the work. */
    WORTHWHILE_SIZE = 16 << 20,
    USUAL_COMPRESSION = 16,
};

/* Some steps of one run, packed so that nothing has to be scanned again. */
struct step_batch {
    struct buffer steps;
    bool is_last;
    enum run_result result;
    struct error error;
};

/* Worker N reads runs N, N + count and so on, and hands over one batch at a time. */
struct worker {
    struct sink sink;
    struct ahead *ahead;
    size_t first_run;
    pthread_t thread;
    bool started;
    struct error *error; /* of the run that it is reading */

    struct step_batch filling;
    struct step_batch ready;
    bool is_ready;
};

struct ahead {
    const struct run_plan *plan;
    const struct input_options *options;
    size_t next_run;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;

    struct worker workers[WORKER_LIMIT];
    size_t worker_count;

    struct step_batch taken;
    struct step step;
};

static void swap_batches(struct step_batch *one, struct step_batch *other)
{
    struct step_batch held = *one;

    *one = *other;
    *other = held;
}

/* Returns false once the threads are to stop. */
static bool hand_over(struct worker *worker)
{
    struct ahead *ahead = worker->ahead;

    pthread_mutex_lock(&ahead->lock);
    while (worker->is_ready && !ahead->stopping)
        pthread_cond_wait(&ahead->changed, &ahead->lock);

    bool goes_on = !ahead->stopping;

    swap_batches(&worker->filling, &worker->ready);
    worker->is_ready = true;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);

    buffer_clear(&worker->filling.steps);
    worker->filling.is_last = false;
    return goes_on;
}

static void pack_step(struct sink *sink, struct step *step)
{
    struct worker *worker = (struct worker *)sink;
    struct buffer *out = &worker->filling.steps;

    step_pack(out, step);
    if (out->size >= BATCH_SIZE && !hand_over(worker))
        error_set(worker->error, "stopped");
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    const struct ahead *ahead = worker->ahead;

    for (size_t run = worker->first_run; run < ahead->plan->count; run += ahead->worker_count) {
        struct error error = {0};

        worker->error = &error;

        enum run_result result =
            run_read_ahead(&ahead->plan->items[run], ahead->options, &worker->sink, &error);

        worker->error = NULL;
        worker->filling.result = result;
        worker->filling.error = error;
        worker->filling.is_last = true;
        if (!hand_over(worker))
            break;
    }
    return NULL;
}

static size_t estimate_size(const char *path)
{
    bool is_compressed = bytes_ends(bytes_of(path), ".gz") || bytes_ends(bytes_of(path), ".zst");
    struct stat status;

    if (stat(path, &status) != 0)
        return 0;
    return (size_t)status.st_size * (is_compressed ? USUAL_COMPRESSION : 1);
}

static bool is_worth_threads(const struct run_plan *plan)
{
    size_t size = 0;

    for (const struct planned_run *run = plan->items; run < plan->items + plan->count; run++) {
        for (const struct run_part *part = run->items; part < run->items + run->count; part++) {
            for (size_t index = 0; index < part->files.count && size < WORTHWHILE_SIZE; index++)
                size += estimate_size(part->files.items[index]);
        }
    }
    return size >= WORTHWHILE_SIZE;
}

static size_t count_workers(const struct run_plan *plan)
{
    if (plan->count < 2 || !is_worth_threads(plan))
        return 0;

    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    size_t count = processors < WORKER_LIMIT ? (size_t)processors : WORKER_LIMIT;

    if (processors < 2)
        return 0;
    return count < plan->count ? count : plan->count;
}

struct ahead *ahead_start(const struct run_plan *plan, const struct input_options *options)
{
    struct ahead *ahead = memory_new(sizeof *ahead);
    pthread_attr_t attributes;

    ahead->plan = plan;
    ahead->options = options;
    ahead->worker_count = count_workers(plan);
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);

    for (size_t index = 0; index < ahead->worker_count; index++) {
        struct worker *worker = &ahead->workers[index];

        *worker = (struct worker){.sink = {.put = pack_step}, .ahead = ahead, .first_run = index};
        worker->started = pthread_create(&worker->thread, &attributes, work, worker) == 0;
    }

    pthread_attr_destroy(&attributes);
    return ahead;
}

static void take_batch(struct ahead *ahead, struct worker *worker)
{
    pthread_mutex_lock(&ahead->lock);
    while (!worker->is_ready)
        pthread_cond_wait(&ahead->changed, &ahead->lock);

    swap_batches(&ahead->taken, &worker->ready);
    worker->is_ready = false;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
}

static void unpack_steps(struct ahead *ahead, struct sink *sink)
{
    struct step *step = &ahead->step;

    for (struct bytes rest = buffer_bytes(&ahead->taken.steps); rest.size;) {
        step_unpack(step, &rest);
        sink_put(sink, step);
    }
}

static enum run_result take_from(struct ahead *ahead, struct worker *worker, struct sink *sink,
                                 struct error *error)
{
    do {
        take_batch(ahead, worker);
        unpack_steps(ahead, sink);
    } while (!ahead->taken.is_last && !error_is_set(error));

    if (error_is_set(error))
        return RUN_EMPTY;

    *error = ahead->taken.error;
    return ahead->taken.result;
}

enum run_result ahead_take(struct ahead *ahead, struct file_sorter *sorter, struct sink *sink,
                           struct error *error)
{
    size_t run = ahead->next_run++;
    struct worker *worker = &ahead->workers[ahead->worker_count ? run % ahead->worker_count : 0];
    enum run_result result = worker->started ? take_from(ahead, worker, sink, error) : RUN_DECLINED;

    if (result != RUN_DECLINED || error_is_set(error))
        return result;
    return run_read(&ahead->plan->items[run], ahead->options, sorter, sink, error);
}

void ahead_free(struct ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);

    for (size_t index = 0; index < ahead->worker_count; index++) {
        struct worker *worker = &ahead->workers[index];

        if (worker->started)
            pthread_join(worker->thread, NULL);
        buffer_free(&worker->filling.steps);
        buffer_free(&worker->ready.steps);
    }

    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    buffer_free(&ahead->taken.steps);
    step_free(&ahead->step);
    free(ahead);
}
