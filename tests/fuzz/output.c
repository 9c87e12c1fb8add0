/* Any recording or steps through one of the tools that print. No control character comes out. */
#include <stdlib.h>

#include "../support/recording.h"
#include "mcpsift/diff.h"
#include "mcpsift/graph.h"
#include "mcpsift/report.h"
#include "mcpsift/show.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *choose(const char *const *formats, size_t choice)
{
    size_t count = 1;

    while (formats[count])
        count++;
    return formats[choice % count];
}

static void print(struct bytes text, size_t tool, size_t choice, FILE *out)
{
    const struct report_options report = {choose(report_formats, choice), .all = choice % 3 == 0};
    const struct diff_options diff = {.format = choose(diff_formats, choice)};
    const struct graph_options graph = {.format = choose(graph_formats, choice)};
    const struct show_options show = {0};
    struct error error = {0};
    enum status status;

    if (tool == 0)
        recording_read(text, NULL, SHOW_STAGES, show_sink_new(&show, out, &error));
    else if (tool == 1)
        recording_read(text, NULL, GRAPH_STAGES, graph_sink_new(&graph, out, &error));
    else if (tool == 2)
        recording_read(text, NULL, diff_stages(&diff), diff_new(&diff, out, &status, &error));
    else
        recording_read(text, NULL, report_stages(&report),
                       report_new(&report, out, &status, &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *printed = NULL;
    size_t printed_size = 0;
    FILE *out = open_memstream(&printed, &printed_size);

    /* The size chooses, so that an input stays a file that the tools can be given. */
    print((struct bytes){(const char *)data, size}, size % 7, size / 7, out);
    fclose(out);

    for (size_t index = 0; index < printed_size; index++) {
        if ((unsigned char)printed[index] < ' ' && printed[index] != '\n')
            abort();
    }

    free(printed);
    return 0;
}
