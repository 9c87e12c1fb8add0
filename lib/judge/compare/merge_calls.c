#include "judge/compare/merge.h"

#include "base/memory.h"
#include "judge/compare/divergence.h"

enum {
    /* More equal calls in a row than this are shown as one. */
    ROW_LIMIT = 8,
};

/* A call of the draft, in the order of the requests. */
struct candidate {
    const struct drafted_call *call;
    const struct drafted_call *row; /* the call that stands for it, if another does */
    uint64_t arguments_key;
    bool repeat;
};

struct matching {
    struct merger *merger;
    struct candidate *candidates;
    size_t count;
    struct expanded_call expanded[2];
};

static int compare_numbers(const void *left, const void *right)
{
    const struct drafted_call *first = ((const struct candidate *)left)->call;
    const struct drafted_call *second = ((const struct candidate *)right)->call;

    if (first->number != second->number)
        return first->number < second->number ? -1 : 1;

    return first->index < second->index ? -1 : 1;
}

/* The result lasts until `room` is used again. */
static struct compared *expand(struct matching *matching, const struct drafted_call *call,
                               size_t room)
{
    draft_expand_call(&matching->merger->draft, call, &matching->expanded[room]);
    return &matching->expanded[room].item;
}

static bool asks_again(const struct matching *matching, const struct drafted_call *first,
                       size_t index)
{
    return index < matching->count && first->callee->kind == CALL_WORK &&
           first->callee == matching->candidates[index].call->callee &&
           first->input == matching->candidates[index].call->input;
}

static bool answers_alike(struct matching *matching, const struct drafted_call *first,
                          const struct drafted_call *second)
{
    return first->answer == second->answer ||
           divergence_answers_alike(matching->merger->comparison, expand(matching, first, 0),
                                    expand(matching, second, 1));
}

/* How often a job is polled before its answer changes depends on timing, so the polls are one call.
 */
static void join_rows(struct matching *matching)
{
    struct candidate *candidates = matching->candidates;

    for (size_t start = 0, end; start < matching->count; start = end) {
        const struct drafted_call *first = candidates[start].call;

        end = start + 1;
        while (asks_again(matching, first, end) &&
               answers_alike(matching, first, candidates[end].call))
            end++;

        for (size_t index = start + 1; index < end; index++) {
            candidates[index].repeat = true;
            if (asks_again(matching, first, end) || end - start > ROW_LIMIT)
                candidates[index].row = first;
        }
    }
}

enum match {
    BY_ARGUMENTS,
    BY_POSITION,
};

static uint64_t key_of(struct merger *merger, const struct drafted_call *call, enum match match)
{
    const struct callee *callee = call->callee;

    key_begin(&merger->key, STEP_CALL);
    key_add_number(&merger->key, match);
    key_add_number(&merger->key, callee->kind);
    key_add_number(&merger->key, callee->from);
    merge_add_server(merger, callee->server);
    key_add_text(&merger->key, callee->tool.size ? callee->tool : callee->method);

    if (callee->kind != CALL_WORK)
        key_add_number(&merger->key, (uintptr_t)call->answer);
    else if (match == BY_ARGUMENTS)
        key_add_number(&merger->key, (uintptr_t)call->input);

    merge_count_key(merger);
    return table_hash(buffer_bytes(&merger->key));
}

/* The call of earlier runs that has this key, unless a call of this run has taken it. */
static struct compared *find_free(const struct merger *merger, uint64_t key)
{
    struct compared *item = hash_map_get(&merger->calls_by_key, key);

    return item && item->sightings[item->seen - 1].run != merger->draft.number ? item : NULL;
}

/* With no `counterpart`, the call is new to the comparison. */
static struct compared *merge_call(struct matching *matching, const struct candidate *candidate,
                                   struct compared *counterpart)
{
    struct merger *merger = matching->merger;
    struct compared *call = expand(matching, candidate->call, 0);

    call->repeat = candidate->repeat;
    if (!counterpart)
        counterpart = merge_adopt(merger, &merger->comparison->calls, call);

    merge_sighting(merger, counterpart, call);
    merger->merged_calls[candidate->call->index] = counterpart;
    return counterpart;
}

/* A call is the counterpart of one with the same arguments, wherever that came. */
static void match_by_arguments(struct matching *matching, struct candidate *candidate)
{
    struct merger *merger = matching->merger;

    if (candidate->row)
        return;

    candidate->arguments_key = key_of(merger, candidate->call, BY_ARGUMENTS);
    if (find_free(merger, candidate->arguments_key))
        merge_call(matching, candidate, find_free(merger, candidate->arguments_key));
}

/* Failing that, of the call to its tool in the same position, if no other call took that one. */
static void match_by_position(struct matching *matching, const struct candidate *candidate)
{
    struct merger *merger = matching->merger;

    if (candidate->row) {
        merge_call(matching, candidate, merger->merged_calls[candidate->row->index]);
        return;
    }

    uint64_t key = key_of(merger, candidate->call, BY_POSITION);
    struct compared *merged = merger->merged_calls[candidate->call->index];
    bool has_arguments_key = merged != NULL;

    if (!merged)
        merged = merge_call(matching, candidate, find_free(merger, key));

    /* The keys are for the runs to come. */
    if (merger->is_last_run)
        return;
    if (!has_arguments_key)
        *hash_map_put(&merger->calls_by_key, candidate->arguments_key) = merged;
    if (!hash_map_get(&merger->calls_by_key, key))
        *hash_map_put(&merger->calls_by_key, key) = merged;
}

void merge_calls(struct merger *merger)
{
    const struct draft *draft = &merger->draft;
    size_t count = draft->calls.count;
    struct candidate *candidates = memory_new((count + 1) * sizeof *candidates);
    struct matching matching = {merger, candidates, count};

    for (size_t index = 0; index < count; index++)
        candidates[index].call = draft->calls.items[index];
    qsort(candidates, count, sizeof *candidates, compare_numbers);

    join_rows(&matching);
    for (size_t index = 0; index < count; index++)
        match_by_arguments(&matching, &candidates[index]);
    for (size_t index = 0; index < count; index++)
        match_by_position(&matching, &candidates[index]);

    for (size_t room = 0; room < COUNT_OF(matching.expanded); room++)
        step_free(&matching.expanded[room].step);
    free(candidates);
}
