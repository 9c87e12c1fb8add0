#include "capture/process/signals.h"

#include <stdio.h>
#include <string.h>

#include "mcpsift/bytes.h"

/* The C library keeps the first two for itself, so its SIGRTMIN is not the kernel's. */
enum {
    KERNEL_FIRST_REALTIME = 32,
};

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

static sigset_t held_signals(void)
{
    sigset_t held;

    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);

    for (size_t index = 0; index < COUNT_OF(interrupts); index++) {
        struct sigaction action;

        /* An ignored signal, as under nohup, would start to arrive if it were held. */
        sigaction(interrupts[index], NULL, &action);
        if (action.sa_handler != SIG_IGN)
            sigaddset(&held, interrupts[index]);
    }
    return held;
}

sigset_t signals_hold(void)
{
    sigset_t held = held_signals();
    sigset_t before;

    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

bool signals_interrupted(void)
{
    sigset_t pending;

    sigpending(&pending);
    for (size_t index = 0; index < COUNT_OF(interrupts); index++) {
        if (sigismember(&pending, interrupts[index]))
            return true;
    }
    return false;
}

void signals_release(const sigset_t *before)
{
    sigset_t held = held_signals();

    while (sigtimedwait(&held, NULL, &(struct timespec){0}) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

struct signal_name signals_name(int number)
{
    const char *abbreviation = number == SIGIO ? "IO" : sigabbrev_np(number);
    struct signal_name name;

    if (abbreviation)
        snprintf(name.text, sizeof name.text, "SIG%s", abbreviation);
    else
        snprintf(name.text, sizeof name.text, "SIGRT_%d", number - KERNEL_FIRST_REALTIME);
    return name;
}

int signals_number(const char *name)
{
    for (int number = 1; number < NSIG; number++) {
        if (strcmp(signals_name(number).text, name) == 0)
            return number;
    }
    return 0;
}
