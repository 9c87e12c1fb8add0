/* What the user is told of a driven run, where there is no report to say it. */

#include "base/file.h"
#include "capture/drive.h"
#include "capture/made_up/offers.h"
#include "capture/plan/manifest.h"
#include "capture/task/task.h"
#include "judge/doubts.h"
#include "step/brief.h"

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

static void tell_last_words(const struct drive *drive)
{
    const json_t *ending = json_object_get(drive->run->manifest, "ending");
    json_t *lines = brief_last_words(drive->run->manifest);
    struct buffer text = {0};
    size_t index;
    const json_t *line;

    json_array_foreach (lines, index, line) {
        buffer_add_string(&text, index ? "\n" : "");
        buffer_add(&text, tree_text(line));
    }
    if (text.size)
        plan_tell(drive->plan, "its standard error ends:\n%s", buffer_string(&text));

    json_array_foreach (json_object_get(ending, "advice"), index, line)
        plan_tell(drive->plan, "%s", tree_text(line).data);

    buffer_free(&text);
    json_decref(lines);
}

void drive_tell_surprises(const struct drive *drive)
{
    const json_t *ending = json_object_get(drive->run->manifest, "ending");
    const json_t *task = json_object_get(drive->run->manifest, "task");

    TREE_EACH (entry, json_object_get(task, "steps")) {
        if (!json_is_true(json_object_get(entry, "met")))
            tell_step(drive->plan, entry);
    }

    if (json_object_get(ending, "problem"))
        plan_tell(drive->plan, "%s", tree_get_text(ending, "problem").data);
    if (json_object_get(ending, "outlived_input"))
        plan_tell(drive->plan, "the server outlived its input, and was stopped");
    manifest_tell_cut(drive->plan, drive->run);
    tell_last_words(drive);
}

/* A message has a limit on its size, so a long list takes several. */
static void tell_offers(const struct plan *plan, const json_t *steps)
{
    struct buffer lines = {0};
    const char *opening = "the server offers";

    for (size_t index = 0; index < json_array_size(steps); index++) {
        buffer_add_string(&lines, lines.size ? "\n" : "");
        draft_describe(&lines, json_array_get(steps, index));

        if (index + 1 == json_array_size(steps) || lines.size > sizeof(struct error) * 3 / 4) {
            plan_tell(plan, "%s\n%s", opening, buffer_string(&lines));
            buffer_clear(&lines);
            opening = "and";
        }
    }
    buffer_free(&lines);
}

struct doubt_sink {
    struct sink sink;
    struct doubts *doubts;
};

static void listen_to(struct sink *sink, struct step *step)
{
    doubts_take(((struct doubt_sink *)sink)->doubts, step);
}

/* Reads the run back, so that a list is judged as any other tool would judge it. */
static enum status judge_list(const struct drive *drive, struct error *error)
{
    struct doubt_sink listener = {{.put = listen_to}, doubts_new(PURPOSE_LIST)};
    struct buffer text = {0};

    run_read_back(drive->run, &(struct options){0}, STAGE_REDACT, &listener.sink, error);

    const json_t *doubts = doubts_finish(listener.doubts);
    enum status status = json_array_size(doubts) ? STATUS_INCONCLUSIVE : STATUS_CLEAN;

    for (size_t index = 0; index < json_array_size(doubts) && !error_is_set(error); index++) {
        buffer_clear(&text);
        doubt_write(&text, json_array_get(doubts, index));
        plan_tell(drive->plan, "inconclusive: %s", buffer_string(&text));
    }
    if (status == STATUS_INCONCLUSIVE)
        tell_last_words(drive);

    buffer_free(&text);
    doubts_free(listener.doubts);
    return error_is_set(error) ? STATUS_TROUBLE : status;
}

/* A draft shortens descriptions, and the front of a secret would not be known for one. */
static json_t *scrubbed_draft(const struct drive *drive)
{
    struct buffer text = {0};

    tree_write(&text, drive->contract, 0);
    scrubber_apply(drive->plan->scrubber, text.data, text.size);

    json_t *contract = tree_parse_literally(buffer_bytes(&text));
    json_t *task = draft_task(contract);

    json_decref(contract);
    buffer_free(&text);
    return task;
}

enum status drive_print_list(const struct drive *drive, FILE *stream, struct error *error)
{
    if (!drive->contract)
        return judge_list(drive, error);

    json_t *task = scrubbed_draft(drive);
    struct buffer text = {0};

    tell_offers(drive->plan, json_object_get(task, "steps"));
    if (task_has_made_up_steps(drive->plan->task)) {
        const json_t *account =
            json_object_get(json_object_get(drive->run->manifest, "task"), "steps");
        json_t *draft = task;

        task = draft_from_settled(draft, drive->plan->task, account);
        json_decref(draft);
    }

    tree_write(&text, task, 2);
    buffer_add_byte(&text, '\n');
    concealer_apply(drive->plan->concealer, &text);
    file_print(stream, buffer_bytes(&text), error);

    enum status status = judge_list(drive, error);

    if (status == STATUS_CLEAN && !json_array_size(json_object_get(task, "steps")))
        plan_tell(drive->plan, "the server lists no tools, resources or prompts");

    buffer_free(&text);
    json_decref(task);
    return status;
}
