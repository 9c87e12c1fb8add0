/* The traffic around the calls: handshakes, lists, pings and notifications. */
#include "report/model/builder.h"

enum {
    METHODS_SHOWN = 12,
};

void builder_add_routine(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    const struct compared_list *lists[] = {&comparison->calls, &comparison->notifications};
    json_t *counts = json_array();

    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t index = 0; index < lists[list]->count; index++) {
            const struct compared *item = lists[list]->items[index];
            const struct compared_value *answer = item->sightings->answer;

            if (item->type == STEP_CALL && item->kind != CALL_ROUTINE)
                continue;

            buffer_printf(&builder->text, "%lld ", (long long)item->sightings->count);
            buffer_add(&builder->text, compared_call_label(item));
            if (answer && answer->outcome != OUTCOME_OK)
                buffer_printf(&builder->text, " (%s)", wording_outcome(answer));
            wording_append(counts, &builder->text);
        }
    }

    wording_list(&builder->text, counts, METHODS_SHOWN);
    if (builder->text.size)
        wording_set(builder->report, "routine", &builder->text);
    json_decref(counts);
}
