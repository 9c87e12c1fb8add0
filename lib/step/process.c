#include "step/process.h"

#include "base/memory.h"

struct known_pid {
    void *value;
    bool is_fork;
    bool has_ended;
};

void process_write_ending(struct buffer *out, const struct process *process)
{
    if (process->signal.data)
        buffer_printf(out, "killed by %.*s", BYTES_PRINTF(process->signal));
    else
        buffer_printf(out, "exit %lld", (long long)process->status);
}

static struct bytes key_of(struct process_table *table, struct bytes server, int64_t pid)
{
    buffer_set(&table->key, TABLE_KEY(pid));
    if (table->is_merged)
        buffer_add(&table->key, server);
    return buffer_bytes(&table->key);
}

static struct known_pid *find(struct process_table *table, struct bytes server, int64_t pid)
{
    struct bytes key = key_of(table, server, pid);
    struct table_entry *entry = table->by_pid.newest;

    /* Steps come in long stretches from one process. */
    if (entry && bytes_equal(entry->key, key))
        return entry->value;

    entry = table_find(&table->by_pid, key);
    if (!entry)
        return NULL;

    table_touch(&table->by_pid, entry);
    return entry->value;
}

void *process_table_get(struct process_table *table, struct bytes server, int64_t pid)
{
    const struct known_pid *known = find(table, server, pid);

    return known ? known->value : NULL;
}

static enum process_change change_of(const struct process *process, const struct known_pid *running)
{
    if (process->status != PROCESS_RUNNING)
        return PROCESS_ENDS;
    if (!running)
        return PROCESS_BEGINS;
    if (process->speaks)
        return PROCESS_SPEAKS;
    return running->is_fork ? PROCESS_RUNS : PROCESS_REPLACES;
}

struct process_news process_table_take(struct process_table *table, const struct process *process)
{
    struct known_pid *known = find(table, process->head.server, process->pid);
    struct known_pid *running = known && !known->has_ended ? known : NULL;
    struct process_news news = {
        .change = change_of(process, running),
        .own = running ? running->value : NULL,
    };

    if (process->parent)
        news.parent = process_table_get(table, process->head.server, process->parent);
    news.starter = news.change == PROCESS_REPLACES ? news.own : news.parent;

    if (running && news.change == PROCESS_ENDS)
        running->has_ended = true;
    return news;
}

static void forget_oldest(struct process_table *table)
{
    struct known_pid *known = table_remove(&table->by_pid, table->by_pid.oldest);

    if (table->release)
        table->release(known->value);
    free(known);
}

void *process_table_put(struct process_table *table, const struct process *process, void *value)
{
    struct table_entry *entry =
        table_put(&table->by_pid, key_of(table, process->head.server, process->pid));

    if (!entry->value)
        entry->value = memory_new(sizeof(struct known_pid));

    struct known_pid *known = entry->value;
    void *earlier = known->value;

    *known = (struct known_pid){value, process->forked, process->status != PROCESS_RUNNING};
    table_touch(&table->by_pid, entry);

    if (table->limit && table->by_pid.count > table->limit)
        forget_oldest(table);
    return earlier;
}

void process_table_free(struct process_table *table)
{
    while (table->by_pid.oldest)
        forget_oldest(table);
    table_free(&table->by_pid, NULL);
    buffer_free(&table->key);
}
