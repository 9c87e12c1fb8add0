#include "capture/audit/open_run.h"

#include <math.h>

#include "base/moment.h"
#include "base/terminal.h"
#include "capture/process/clock.h"

static void *linger(void *state)
{
    struct open_run *open = state;

    drive_linger(&open->drive);
    open->has_ended = true;
    return NULL;
}

void open_run_linger(struct open_run *open)
{
    open->deadline = moment_steady() + open->drive.plan->settle;
    open->has_thread = pthread_create(&open->thread, NULL, linger, open) == 0;
    if (!open->has_thread)
        linger(open);
}

void open_run_await(struct open_run *open)
{
    struct buffer line = {0};
    double shown = 0;

    while (open->deadline > moment_steady() && !open->has_ended) {
        double left = ceil(open->deadline - moment_steady());

        if (left != shown) {
            buffer_clear(&line);
            buffer_printf(&line, "%s: waiting %.0f s for late behaviour", open->name, left);
            terminal_progress(buffer_bytes(&line));
            shown = left;
        }
        clock_nap(CLOCK_TICK_MILLISECONDS);
    }

    if (open->has_thread)
        pthread_join(open->thread, NULL);
    buffer_free(&line);
}
