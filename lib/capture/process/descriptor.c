#include "capture/process/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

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
