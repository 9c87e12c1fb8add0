#include "step/vocabulary.h"

const char *const side_names[] = {"client", "server", NULL};

const char *const outcome_names[] = {
    "ok",         "tool_error",     "protocol_error", "refused", "cancelled",
    "unanswered", "input_required", "answered",       NULL,
};

const char *const operation_names[] = {
    "exec", "read",  "write",   "delete", "rename", "mkdir", "chmod",
    "link", "probe", "connect", "lookup", "listen", NULL,
};

const char *const phase_names[] = {
    "install", "startup", "call", "ambiguous", "idle", "shutdown", "unknown", NULL,
};

const char *const verdict_names[] = {"necessary", "plausible", "review", NULL};
const char *const aspect_names[] = {"protocol", "process", "file", "network", NULL};
const char *const extent_names[] = {"none", "partial", "full", NULL};

const char *const signal_names[] = {
    "",         "SIGHUP",  "SIGINT",    "SIGQUIT", "SIGILL",  "SIGTRAP",   "SIGABRT",
    "SIGBUS",   "SIGFPE",  "SIGKILL",   "SIGUSR1", "SIGSEGV", "SIGUSR2",   "SIGPIPE",
    "SIGALRM",  "SIGTERM", "SIGSTKFLT", "SIGCHLD", "SIGCONT", "SIGSTOP",   "SIGTSTP",
    "SIGTTIN",  "SIGTTOU", "SIGURG",    "SIGXCPU", "SIGXFSZ", "SIGVTALRM", "SIGPROF",
    "SIGWINCH", "SIGIO",   "SIGPWR",    "SIGSYS",  NULL,
};

static const char *const housekeeping_methods[] = {
    "initialize",       "server/discover",      "ping",
    "logging/setLevel", "subscriptions/listen", "tools/list",
    "prompts/list",     "resources/list",       "resources/templates/list",
    "roots/list",       "tasks/list",           NULL,
};

struct sender {
    const char *prefix;
    enum side side;
};

/* The first row that fits decides, and any other method is the client's. */
static const struct sender senders[] = {
    {"tools/", SIDE_CLIENT},
    {"ping", SIDE_UNKNOWN},
    {"sampling/", SIDE_SERVER},
    {"roots/", SIDE_SERVER},
    {"elicitation/", SIDE_SERVER},
    {"notifications/initialized", SIDE_CLIENT},
    {"notifications/roots/", SIDE_CLIENT},
    {"notifications/cancelled", SIDE_UNKNOWN},
    {"notifications/", SIDE_SERVER},
};

unsigned vocabulary_find(const char *const *names, struct bytes word)
{
    char initial = *(word.size ? word.data : "");
    unsigned index = 0;

    while (names[index] && (names[index][0] != initial || !bytes_is(word, names[index])))
        index++;
    return index;
}

bool outcome_is_failure(enum outcome outcome)
{
    return outcome == OUTCOME_TOOL_ERROR || outcome == OUTCOME_PROTOCOL_ERROR ||
           outcome == OUTCOME_REFUSED;
}

bool operation_changes_files(enum operation operation)
{
    return operation >= OP_WRITE && operation <= OP_LINK;
}

bool operation_is_network(enum operation operation)
{
    return operation >= OP_CONNECT && operation <= OP_LISTEN;
}

bool method_does_work(struct bytes method)
{
    return !housekeeping_methods[vocabulary_find(housekeeping_methods, method)];
}

enum side method_sender(struct bytes method)
{
    for (size_t index = 0; index < COUNT_OF(senders); index++) {
        if (bytes_starts(method, senders[index].prefix))
            return senders[index].side;
    }
    return SIDE_CLIENT;
}

void coverage_lower(struct coverage *coverage, enum aspect aspect, enum extent extent)
{
    if (coverage->of[aspect] > extent)
        coverage->of[aspect] = extent;
}

void coverage_lower_all(struct coverage *coverage)
{
    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        coverage_lower(coverage, aspect, EXTENT_PARTIAL);
}
