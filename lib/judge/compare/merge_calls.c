#include "judge/compare/merge.h"

#include "base/memory.h"
#include "judge/compare/divergence.h"

enum {
    /* More equal calls in a row than this are shown as one. */
    ROW_LIMIT = 8,
};

static int compare_numbers(const void *left, const void *right)
{
    const struct compared *first = *(const struct compared *const *)left;
    const struct compared *second = *(const struct compared *const *)right;

    if (first->sightings->call != second->sightings->call)
        return first->sightings->call < second->sightings->call ? -1 : 1;

    return first->index < second->index ? -1 : 1;
}

static bool ask_the_same(const struct compared *first, const struct compared *second)
{
    return first->kind == CALL_WORK && second->kind == CALL_WORK && first->from == second->from &&
           first->sightings->input == second->sightings->input &&
           bytes_equal(first->server, second->server) && bytes_equal(first->name, second->name) &&
           bytes_equal(first->method, second->method);
}

/*
 * Sets each call's `parent` to the call that stands for it. How often a job is polled before its
 * answer changes depends on timing, so the polls are one call.
 */
static void join_rows(const struct comparison *comparison, struct compared_list *calls)
{
    for (size_t start = 0, end; start < calls->count; start = end) {
        const struct compared *first = calls->items[start];

        end = start + 1;
        while (end < calls->count && ask_the_same(first, calls->items[end]) &&
               divergence_answers_alike(comparison, first, calls->items[end]))
            end++;

        bool polled = end < calls->count && ask_the_same(first, calls->items[end]);

        for (size_t index = start + 1; index < end; index++) {
            calls->items[index]->repeat = true;
            if (polled || end - start > ROW_LIMIT)
                calls->items[index]->parent = first;
        }
    }
}

enum match {
    BY_ARGUMENTS,
    BY_POSITION,
};

static struct table_entry *find_entry(struct comparison_state *state, const struct compared *call,
                                      enum match match)
{
    key_begin(&state->key, STEP_CALL);
    key_add_number(&state->key, match);
    key_add_number(&state->key, call->kind);
    key_add_number(&state->key, call->from);
    merge_add_server(state, call->server);
    key_add_text(&state->key, compared_call_label(call));

    if (call->kind != CALL_WORK)
        key_add_number(&state->key, (uintptr_t)call->sightings->answer);
    else if (match == BY_ARGUMENTS)
        key_add_number(&state->key, (uintptr_t)call->sightings->input);

    merge_count_key(state);
    return table_put(&state->by_key, buffer_bytes(&state->key));
}

static bool is_free(const struct compared *item, size_t run)
{
    return item && item->sightings[item->seen - 1].run != run;
}

/*
 * A call is the counterpart of one with the same arguments, wherever that came. Failing that, it
 * is the counterpart of the call to its tool in the same position, if no other call took that one.
 */
static void match_calls(struct comparison *comparison, const struct compared_list *calls)
{
    struct comparison_state *state = comparison->state;
    struct table_entry **by_arguments = memory_new((calls->count + 1) * sizeof *by_arguments);

    for (size_t index = 0; index < calls->count; index++) {
        const struct compared *call = calls->items[index];

        if (call->parent)
            continue;

        by_arguments[index] = find_entry(state, call, BY_ARGUMENTS);
        if (is_free(by_arguments[index]->value, call->origin)) {
            state->merged_calls[call->index] = by_arguments[index]->value;
            merge_sighting(comparison, by_arguments[index]->value, call);
        }
    }

    for (size_t index = 0; index < calls->count; index++) {
        const struct compared *call = calls->items[index];
        struct compared **merged = &state->merged_calls[call->index];

        if (call->parent) {
            *merged = state->merged_calls[call->parent->index];
            merge_sighting(comparison, *merged, call);
            continue;
        }

        struct table_entry *by_position = find_entry(state, call, BY_POSITION);

        if (!*merged) {
            *merged = is_free(by_position->value, call->origin)
                          ? by_position->value
                          : merge_adopt(comparison, &comparison->calls, call);
            merge_sighting(comparison, *merged, call);
            by_arguments[index]->value = *merged;
        }
        if (!by_position->value)
            by_position->value = *merged;
    }
    free(by_arguments);
}

void merge_calls(struct comparison *comparison)
{
    struct compared_list *calls = &comparison->state->draft.calls;

    if (!calls->count)
        return;

    qsort(calls->items, calls->count, sizeof *calls->items, compare_numbers);
    join_rows(comparison, calls);
    match_calls(comparison, calls);
}
