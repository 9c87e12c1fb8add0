#include "mcpsift/sink.h"

void sink_wait(struct sink *sink)
{
    for (; sink; sink = sink->next) {
        if (sink->wait)
            sink->wait(sink);
    }
}

void sink_close(struct sink *sink)
{
    while (sink) {
        struct sink *next = sink->next;

        if (sink->close)
            sink->close(sink);
        sink = next;
    }
}
