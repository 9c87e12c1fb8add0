/* What the user is told of a driven run, where there is no report to say it. */
#include "base/file.h"
#include "capture/drive.h"
#include "capture/plan/manifest.h"
#include "capture/task/draft.h"

static void tell_step(const struct plan *plan, const json_t *entry)
{
    const char *outcome = tree_get_text(entry, "outcome").data;
    const char *problem = tree_get_text(entry, "problem").data;
    const char *name = tree_get_text(entry, "tool").data;
    struct buffer expected = {0};

    name = name ? name : tree_get_text(entry, "method").data;
    tree_write(&expected, json_object_get(entry, "expected"), 0);

    if (problem)
        plan_tell(plan, "%s: %s", name, problem);
    else if (outcome)
        plan_tell(plan, "%s: the outcome was %s, and the task expects %s", name, outcome,
                  buffer_string(&expected));
    buffer_free(&expected);
}

void drive_tell_surprises(const struct drive *drive)
{
    const json_t *ending = json_object_get(drive->run->manifest, "ending");
    const json_t *task = json_object_get(drive->run->manifest, "task");
    json_t *entry;
    size_t index;

    json_array_foreach (json_object_get(task, "steps"), index, entry) {
        if (!json_is_true(json_object_get(entry, "met")))
            tell_step(drive->plan, entry);
    }

    if (json_object_get(ending, "problem"))
        plan_tell(drive->plan, "%s", tree_get_text(ending, "problem").data);
    if (json_object_get(ending, "outlived_input"))
        plan_tell(drive->plan, "the server outlived its input, and was stopped");
    manifest_tell_cut(drive->plan, drive->run);
    if (json_object_get(ending, "stderr_tail"))
        plan_tell(drive->plan, "its standard error ends:\n%s",
                  tree_get_text(ending, "stderr_tail").data);
}

/* A message has a limit on its size, so a long list takes several. */
static void tell_offers(const struct plan *plan, const json_t *steps)
{
    struct buffer lines = {0};
    const char *opening = "the server offers";

    for (size_t index = 0; index < json_array_size(steps); index++) {
        buffer_add_byte(&lines, '\n');
        draft_describe(&lines, json_array_get(steps, index));

        if (index + 1 == json_array_size(steps) || lines.size > sizeof(struct error) * 3 / 4) {
            plan_tell(plan, "%s%s", opening, buffer_string(&lines));
            buffer_clear(&lines);
            opening = "and";
        }
    }
    buffer_free(&lines);
}

enum status drive_print_list(const struct drive *drive, FILE *stream, struct error *error)
{
    if (!drive->contract) {
        drive_tell_surprises(drive);
        error_set(error, "the server did not list its tools");
        return STATUS_TROUBLE;
    }

    json_t *task = draft_task(drive->contract);
    struct buffer text = {0};

    tell_offers(drive->plan, json_object_get(task, "steps"));
    tree_write(&text, task, 2);
    buffer_add_byte(&text, '\n');
    scrubber_apply(drive->plan->scrubber, text.data, text.size);
    file_print(stream, buffer_bytes(&text), error);

    buffer_free(&text);
    json_decref(task);
    return STATUS_CLEAN;
}
