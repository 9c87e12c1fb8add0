#include "assemble/system/log.h"

#include <stdarg.h>

#include "assemble/system/flows.h"

#define N EXTENT_NONE
#define P EXTENT_PARTIAL
#define F EXTENT_FULL

/* A detail takes the place of the braces in a message. */
static const struct {
    const char *kind;
    struct coverage ceiling; /* protocol, process, file, network */
    const char *message;
} blind_spots[BLIND_COUNT] = {
    [BLIND_ATTACHED] = {"unseen",
                        {{P, P, P, P}},
                        "the log does not begin with the server's execve, so what came before is "
                        "missing; start the server under strace, and trace %process"},
    [BLIND_CUT] = {"truncated",
                   {{P, P, P, P}},
                   "the log ends before the server does; let strace run until the server exits"},
    [BLIND_EXIT_LINE] = {"truncated",
                         {{F, F, F, F}},
                         "a process exits and its last line is missing; the log was cut there, or "
                         "recorded with -qq"},
    [BLIND_SURVIVOR] = {"unseen",
                        {{F, P, P, P}},
                        "{} outlived the server and was still running when the log ended"},
    [BLIND_UNFOLLOWED] = {"unseen",
                          {{F, P, P, P}},
                          "children or threads were started and not followed; add -f to strace"},
    [BLIND_MISSING] =
        {"unseen",
         {{F, P, P, P}},
         "the log has no line of the child or thread {}; give every file that strace -ff wrote"},
    [BLIND_KINSHIP] = {"unseen",
                       {{F, P, F, F}},
                       "the server used {} on a process that the log does not show, which may be "
                       "its own or another's"},
    [BLIND_DETACHED] =
        {"unseen",
         {{F, P, P, P}},
         "the log does not show who started {}, which is left out but may be a detached process of "
         "the server's; for auditd, add clone, clone3, fork and vfork to the rules"},
    [BLIND_UNTRACED] = {"unseen",
                        {{F, P, P, P}},
                        "a child was started with CLONE_UNTRACED, which hides it from strace"},
    [BLIND_FACILITY] = {"unseen",
                        {{F, F, P, P}},
                        "the server used {}, through which it can act without a line in the log"},
    [BLIND_MOUNT] =
        {"unseen",
         {{F, F, P, F}},
         "the server changed its mounts or its root, so a path may not be the file that it seems"},
    [BLIND_OBSCURE] =
        {"unseen",
         {{F, P, P, P}},
         "paths, addresses or flags are printed only as numbers; record without -X raw or -e raw, "
         "and as root if the server stops strace from reading its memory"},
    [BLIND_RAW_SOCKET] = {"unseen",
                          {{F, F, F, P}},
                          "the server opened a socket whose peers have no internet address, such "
                          "as a packet, vsock or Bluetooth socket"},
    [BLIND_SHORT_DNS] = {"truncated",
                         {{F, F, F, P}},
                         "a DNS query is cut before its name ends; add -s 1048576 to strace"},
    [BLIND_NO_PROTOCOL] = {"unseen",
                           {{N, F, F, F}},
                           "no JSON-RPC crossed the standard input and output; for an HTTP server, "
                           "give its transcript too, with --merge"},
    [BLIND_SECOND_WIRE] = {"unseen",
                           {{P, F, F, F}},
                           "earlier messages passed between two traced processes, and the client "
                           "may not have sent them"},
    [BLIND_RELAY] = {"unseen",
                     {{F, N, N, N}},
                     "{} only relays to the real server, whose effects are not in this log; trace "
                     "the server where it runs"},
    [BLIND_FORWARDED] = {"unseen",
                         {{F, P, P, P}},
                         "calls were passed on to {}, and what was done there is not in this log"},
    [BLIND_NO_EXECS] =
        {"unseen",
         {{F, N, F, F}},
         "the log shows no programs being started; add %process to strace's -e trace="},
    [BLIND_NO_FILES] = {"unseen",
                        {{F, F, N, F}},
                        "the log shows no files being opened; add %file to strace's -e trace="},
    [BLIND_NO_SOCKETS] =
        {"unseen",
         {{F, F, F, N}},
         "the log may be filtered, and shows no sockets; add %network to strace's -e trace="},
    [BLIND_NO_BYTES] = {"unseen",
                        {{P, F, F, F}},
                        "the log lacks reads or writes, which hold the messages and the data that "
                        "flows; add read,write,readv,writev to strace's -e trace="},
    [BLIND_SOME_EXECS] = {"unseen",
                          {{F, P, F, F}},
                          "the log leaves out how processes are made, signalled and ended; add "
                          "%process to strace's -e trace=, and do not use -P"},
    [BLIND_SOME_FILES] =
        {"unseen",
         {{F, F, P, F}},
         "the log shows opens and no other calls on files; add %file to strace's -e trace="},
    [BLIND_SOME_SOCKETS] = {"unseen",
                            {{F, F, F, P}},
                            "the server used a socket that the log does not show being made, "
                            "connected or bound; add %network to strace's -e trace="},
    [BLIND_DROPPED_LINES] =
        {"unseen",
         {{F, P, P, P}},
         "the log lacks a call that the loader always makes, so it holds only some calls; trace "
         "%file,%process,%network,%desc, and do not use -z, -P or -e status"},
    [BLIND_NO_FAMILY] =
        {"unseen",
         {{F, N, N, N}},
         "no process in the log is known to be the server; name it with --pid or --exe.{}"},
    [BLIND_RIVAL] = {"unseen",
                     {{F, P, P, P}},
                     "several programs look like MCP servers, and only {} is shown; choose with "
                     "--pid or --exe"},
    [BLIND_STOPPED] = {"truncated", {{P, P, P, P}}, "the recording stopped early: {}"},
    [BLIND_LEFT_RUNNING] = {"unseen",
                            {{F, P, P, P}},
                            "processes outlived the server and were ended with the recording"},
    [BLIND_SECRET] = {"unseen", {{F, F, F, F}}, "a secret cannot be tracked: {}"},
    [BLIND_FLOWS] = {"limit",
                     {{F, F, F, F}},
                     "more than 2 MB was read from hidden files or files named like secrets; later "
                     "copies of the earlier ones are not noticed"},
    [BLIND_DESCRIPTORS] = {"limit",
                           {{F, F, P, P}},
                           "more than 4096 descriptors in a process, or 100000 in all; the rest "
                           "are known only by what strace -yy prints"},
    [BLIND_PROCESSES] = {"limit",
                         {{F, P, F, F}},
                         "more than 16384 processes and threads at once, or 8 MB of their working "
                         "directories; some lose their parent and their call"},
    [BLIND_LINKS] = {"limit",
                     {{F, F, P, F}},
                     "more than 8 MB of symbolic links; a change through an earlier one may be "
                     "shown under the link's name"},
};

#undef N
#undef P
#undef F

void system_log_admit(struct system_log *log, enum blind_spot spot, struct bytes detail)
{
    if (log->admitted[spot])
        return;

    /* A transcript beside the log has a coverage of its own, and so has the run after a set-up. */
    bool holds_protocol = !log->options.protocol_elsewhere;

    log->admitted[spot] = true;
    for (enum aspect aspect = holds_protocol ? 0 : ASPECT_PROCESS; aspect < ASPECT_COUNT; aspect++)
        coverage_lower(&log->block->ceiling, aspect, blind_spots[spot].ceiling.of[aspect]);

    struct bytes wording = bytes_of(blind_spots[spot].message);
    struct buffer message = {0};

    buffer_add(&message, bytes_cut(&wording, '{'));
    buffer_add(&message, detail);
    buffer_add(&message, bytes_from(wording, strlen("}")));
    block_gap(log->block, log->at, log->when,
              &(struct gap_event){blind_spots[spot].kind, .message = buffer_bytes(&message)});
    buffer_free(&message);
}

void system_log_assume(struct system_log *log, const char *format, ...)
{
    char sentence[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);

    if (!log->assumed)
        log->assumed = json_array();
    json_array_append_new(log->assumed, tree_string(bytes_of(sentence)));
}

bool system_log_finds_secret(const struct system_log *log, struct bytes text)
{
    struct file_sorter *sorter = log->options.sorter;

    return sorter && sorter->finds_secret(sorter, text);
}

static void read_manifest(struct system_log *log, const json_t *manifest)
{
    const json_t *ending = json_object_get(manifest, "ending");
    struct bytes stopped = tree_get_text(json_object_get(manifest, "capture"), "stopped");

    if (stopped.size)
        system_log_admit(log, BLIND_STOPPED, stopped);
    if (json_is_false(json_object_get(manifest, "complete")))
        system_log_admit(log, BLIND_STOPPED, BYTES("the recorder was killed"));
    if (json_integer_value(json_object_get(ending, "left_running")) > 0)
        system_log_admit(log, BLIND_LEFT_RUNNING, BYTES_ABSENT);
}

void system_log_finish(struct system_log *log, struct step *end)
{
    if (!log->options.install)
        read_manifest(log, log->options.manifest);

    /* The log of a set-up command may have added some already. */
    json_t *earlier = step_tree(end, "assumed");

    if (earlier && log->assumed)
        json_array_extend(log->assumed, earlier);
    step_set_tree(end, "assumed", log->assumed);
    json_decref(earlier);
    json_decref(log->assumed);
    arena_free(&log->arena);
}
