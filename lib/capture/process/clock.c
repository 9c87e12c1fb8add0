#include "capture/process/clock.h"

#include <poll.h>
#include <stdio.h>
#include <time.h>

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
