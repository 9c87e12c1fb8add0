#include "capture/wrap.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "capture/process/signals.h"
#include "mcpsift/pipeline.h"
#include "step/step.h"

/* A server introduces itself early or never, and a client is waiting for us to end. */
enum {
    STEP_LIMIT = 20000,
};

struct message_search {
    struct sink sink;
    struct run *run;
    size_t steps;
    struct error over; /* ends the reading */
};

static void look_at(struct sink *sink, struct step *step)
{
    struct message_search *search = (struct message_search *)sink;

    if (step->type == STEP_SERVER && step_has(step, "name")) {
        json_t *identity = json_object();

        tree_set_text(identity, "name", step_text(step, "name"));
        tree_set_text(identity, "version", step_text(step, "version"));
        json_object_set_new(run_section(search->run, "versions"), "server", identity);
        search->steps = STEP_LIMIT;
    }

    if (++search->steps > STEP_LIMIT)
        error_set(&search->over, "enough has been read");
}

void wrap_note_early_end(struct run *run, const struct server_process *server)
{
    int status = server_status(server);
    struct buffer sentence = {0};

    buffer_add_string(&sentence, "the server ended before its client");
    if (WIFSIGNALED(status))
        buffer_printf(&sentence, "; it was killed by %s", signals_name(WTERMSIG(status)).text);
    else
        buffer_printf(&sentence, "; its exit status was %d", WEXITSTATUS(status));

    if (status != 0)
        tree_set_text(run_section(run, "ending"), "problem", buffer_bytes(&sentence));
    buffer_free(&sentence);
}

bool wrap_finish(const struct plan *plan, struct run *run, struct error *error)
{
    struct message_search search = {{.put = look_at}, .run = run};
    struct words operands = {0};

    words_add(&operands, run->path);
    pipeline_run(&(struct options){0}, &operands, 0, &search.sink, &search.over);
    free(operands.items);

    if (!run_finish(run, error))
        return false;

    if (json_object_get(json_object_get(run->manifest, "ending"), "stderr_tail"))
        concealer_read(plan->concealer, run);
    return true;
}
