#include "step/vocabulary.h"

const char *const step_type_names[] = {
    [STEP_OTHER] = "",
    [STEP_RUN] = "run",
    [STEP_CONTEXT] = "context",
    [STEP_SERVER] = "server",
    [STEP_TOOL] = "tool",
    [STEP_PROMPT] = "prompt",
    [STEP_RESOURCE] = "resource",
    [STEP_REQUEST] = "request",
    [STEP_CALL] = "call",
    [STEP_NOTIFY] = "notify",
    [STEP_PROCESS] = "process",
    [STEP_EFFECT] = "effect",
    [STEP_GAP] = "gap",
    [STEP_FINDING] = "finding",
    [STEP_END] = "end",
    NULL,
};

const char *const side_names[] = {"client", "server", NULL};

const char *const outcome_names[] = {
    "ok",         "tool_error",     "protocol_error", "refused", "cancelled",
    "unanswered", "input_required", "answered",       NULL,
};

/* clang-format off */
#define OPERATIONS(ROW) \
    ROW(OP_EXEC, "exec", ASPECT_PROCESS, OPERATION_USES_CONTENT, \
        "programs", "ran", "run") \
    ROW(OP_READ, "read", ASPECT_FILE, OPERATION_USES_CONTENT | OPERATION_ONLY_LOOKS, \
        "reads", "read", "read") \
    ROW(OP_WRITE, "write", ASPECT_FILE, OPERATION_CHANGES | OPERATION_PUTS_CONTENT, \
        "writes", "wrote", "write") \
    ROW(OP_DELETE, "delete", ASPECT_FILE, OPERATION_CHANGES, \
        "deletions", "deleted", "delete") \
    ROW(OP_RENAME, "rename", ASPECT_FILE, OPERATION_CHANGES | OPERATION_PUTS_CONTENT, \
        "renames", "renamed a file to", "rename a file to") \
    ROW(OP_MKDIR, "mkdir", ASPECT_FILE, OPERATION_CHANGES, \
        "directories", "made the directory", "make the directory") \
    ROW(OP_CHMOD, "chmod", ASPECT_FILE, OPERATION_CHANGES, \
        "mode changes", "changed the permissions of", "change the permissions of") \
    ROW(OP_LINK, "link", ASPECT_FILE, OPERATION_CHANGES | OPERATION_PUTS_CONTENT, \
        "links", "made the link", "make the link") \
    ROW(OP_PROBE, "probe", ASPECT_FILE, OPERATION_ONLY_LOOKS, \
        "path checks", "checked for", "check for") \
    ROW(OP_CONNECT, "connect", ASPECT_NETWORK, OPERATION_REACHES_OUT, \
        "connections", "connected to", "connect to") \
    ROW(OP_LOOKUP, "lookup", ASPECT_NETWORK, OPERATION_REACHES_OUT, \
        "lookups", "looked up", "look up") \
    ROW(OP_LISTEN, "listen", ASPECT_NETWORK, OPERATION_CHANGES, \
        "open ports", "listened on", "listen on") \
    ROW(OP_LINGER, "linger", ASPECT_PROCESS, 0, \
        "programs left running", "left running", "leave running") \
    ROW(OP_REQUEST, "request", ASPECT_NETWORK, OPERATION_REACHES_OUT, \
        "requests", "sent a request to", "send a request to") \
    ROW(OP_UNKNOWN, NULL, ASPECT_FILE, 0, \
        "effects", "acted on", "act on")
/* clang-format on */

#define NAME_OF(operation, name, ...) [operation] = (name),
#define MEANING_OF(operation, name, ...) [operation] = {__VA_ARGS__},

const char *const operation_names[] = {OPERATIONS(NAME_OF)};
const struct operation_meaning operation_meanings[] = {OPERATIONS(MEANING_OF)};

const char *const phase_names[] = {
    "install", "startup", "call", "ambiguous", "idle", "shutdown", "unknown", NULL,
};

const char *const class_names[] = {
    "project",   "runtime",  "cache",       "external", "service",
    "localhost", "provider", "unexplained", NULL,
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
    "initialize",
    "server/discover",
    "ping",
    "logging/setLevel",
    "subscriptions/listen",
    "tools/list",
    "prompts/list",
    "resources/list",
    "resources/templates/list",
    "roots/list",
    "tasks/list",
    "tasks/get",
    "tasks/result",
    "tasks/update",
    "tasks/cancel",
    NULL,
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

unsigned operations_of(enum aspect aspect)
{
    unsigned operations = 0;

    for (unsigned operation = 0; operation < OP_UNKNOWN; operation++)
        operations |= operation_meanings[operation].aspect == aspect ? 1U << operation : 0;
    return operations;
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
