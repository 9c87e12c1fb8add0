#include "pipeline/progress.h"

#include <unistd.h>

#include "base/moment.h"
#include "base/path.h"
#include "base/terminal.h"

#define FIRST_PAUSE_SECONDS 1.0
#define PAUSE_SECONDS 0.2

enum {
    STEPS_BETWEEN_LOOKS = 256,
};

struct progress progress_begin(const struct sink *sink, size_t run_count)
{
    while (sink->next)
        sink = sink->next;

    /* A tool that prints to the terminal as it goes is its own progress. */
    bool prints_as_it_goes = sink->wait && isatty(STDOUT_FILENO);

    return (struct progress){
        .enabled = isatty(STDERR_FILENO) && !prints_as_it_goes,
        .due = moment_steady() + FIRST_PAUSE_SECONDS,
        .run_count = run_count,
    };
}

void progress_note(struct progress *progress, struct step *step)
{
    if (!progress->enabled || ++progress->steps % STEPS_BETWEEN_LOOKS ||
        moment_steady() < progress->due)
        return;

    struct bytes place = path_name(step_head(step)->at);

    terminal_progress(arena_printf(&step->arena, "run %zu of %zu: %.*s", progress->run,
                                   progress->run_count, BYTES_PRINTF(place)));
    progress->shown = true;
    progress->due = moment_steady() + PAUSE_SECONDS;
}

void progress_end(struct progress *progress)
{
    if (progress->shown)
        terminal_progress(BYTES(""));
}
