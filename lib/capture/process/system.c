#include "capture/process/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "mcpsift/bytes.h"

/* Descriptors */

enum {
    READ_SIZE = 1 << 18,
};

bool pipe_open(struct pipe_ends *ends, struct error *error)
{
    int pair[2];

    if (pipe2(pair, O_CLOEXEC) != 0)
        return error_set_system(error, "cannot make a pipe");

    *ends = (struct pipe_ends){pair[0], pair[1]};
    return true;
}

void pipe_close(struct pipe_ends *ends)
{
    descriptor_close(&ends->reading);
    descriptor_close(&ends->writing);
}

void descriptor_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

void descriptor_close_from(int first, int kept)
{
    for (int descriptor = first; descriptor < kept; descriptor++)
        close(descriptor);
    closefrom(kept >= first ? kept + 1 : first);
}

ssize_t descriptor_read(int descriptor, struct buffer *out)
{
    ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, buffer_reserve(out, READ_SIZE), READ_SIZE));

    if (size > 0)
        out->size += (size_t)size;
    return size;
}

bool descriptor_write(int descriptor, struct bytes contents)
{
    while (contents.size) {
        ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, contents.data, contents.size));

        if (size >= 0)
            contents = bytes_from(contents, (size_t)size);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, -1);
        else
            return false;
    }
    return true;
}

bool descriptor_is_ready(int descriptor, int milliseconds)
{
    return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, milliseconds) > 0;
}

/* Time */

void clock_nap(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

struct timestamp clock_timestamp(void)
{
    struct timestamp stamp;
    struct timespec now;
    struct tm parts;

    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &parts);

    size_t size = strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%S", &parts);

    snprintf(stamp.text + size, sizeof stamp.text - size, ".%06ldZ", now.tv_nsec / 1000);
    return stamp;
}

/* Signals */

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

/* Random text */

char random_character(const char *alphabet)
{
    uint32_t number = 0;

    /* So small a request is never cut short. */
    TEMP_FAILURE_RETRY(getrandom(&number, sizeof number, 0));
    return alphabet[number % strlen(alphabet)];
}

const char *random_text(struct arena *arena, const char *alphabet, size_t size)
{
    char *text = arena_new(arena, size + 1);

    for (size_t index = 0; index < size; index++)
        text[index] = random_character(alphabet);
    return text;
}
