/* The result of comparing runs: each distinct call, effect and so on, with the runs that have it.
 */
#ifndef JUDGE_COMPARE_COMPARED_H
#define JUDGE_COMPARE_COMPARED_H

#include "base/table.h"
#include "step/step.h"

/* The limits are for each run. What lies past them is counted in a fold or a group of calls. */
struct comparison_options {
    size_t call_limit;
    size_t effect_limit; /* for each kind of effect, so that one flood hides nothing else */
    size_t folded_limit; /* how many folded effects are kept as well as counted */

    /* Keep arguments whole and large results too, so that they can be quoted path by path. */
    bool keep_payloads;

    /* Make targets into globs for later runs: a random name is a "*" even if one run has it. */
    bool generalise;
};

enum run_set {
    SET_LEFT,
    SET_RIGHT,
    SET_BOTH,
};

extern const char *const run_set_names[];

struct compared_run {
    struct bytes name;
    enum run_set set;
    json_t *begin;   /* the `run` step */
    json_t *context; /* the last `context` step, or NULL */
    json_t *end;     /* NULL if the block was cut short */
    json_t *command; /* the arguments of the server's first process, or NULL */

    /* A merged run has those two for each server, here by label, and above its first server's. */
    json_t *contexts;
    json_t *commands;
    json_t *labels; /* by what each server is known by in all runs */

    double first_time;
    double last_time;
    int64_t exercised_calls; /* calls that did work and had the expected outcome */
    struct places *places;
    struct table pids; /* its keys are int64_t */
};

/* Arguments, an answer or a part of the contract. Values that mean the same are one object. */
struct compared_value {
    struct bytes json; /* normalised; absent if it was not recorded or not kept */
    struct bytes digest;
    int64_t size;
    enum outcome outcome;
    bool abridged;        /* long strings and lists in `json` are cut */
    struct bytes failure; /* its first line */
};

/* FILE:LINE, without a copy of the name for each line. A zeroed struct is unknown. */
struct file_line {
    const struct bytes *file;
    int64_t line; /* 0 if `file` is all of it */
};

/* Among an effect's details: how a request's lines begin. */
#define DETAIL_FIELD "field "
#define DETAIL_SENDS "sends "

/* Which of too many lines came first may be chance, so none of them is compared. */
#define DETAIL_TOO_MANY "(too many)\n"

/* What one run shows of a thing. A time is NAN and a number 0 where it is unknown. */
struct sighting {
    size_t run;
    int64_t count;
    int64_t call;
    int64_t pid;
    double time;
    double duration;
    struct file_line at;
    struct file_line reply_at;
    const struct compared_value *input;
    const struct compared_value *answer; /* also what the contract says */
    struct bytes arguments; /* of a process, the start of its argv; of an effect, its details */
    struct bytes ending;    /* of a process, in words */
    const json_t *unmet;    /* the step of the task that expected another outcome */
    bool carries;
};

enum call_kind {
    CALL_WORK,     /* one call, or the equal calls of a poll or of a long row */
    CALL_ROUTINE,  /* all handshakes, lists or pings of one method and outcome */
    CALL_OVERFLOW, /* all of a tool's calls past the limit */
};

/* One distinct thing. Text is normalised, and fields that do not apply to its type are zero. */
struct compared {
    size_t index; /* in its list */
    enum step_type type;
    uint32_t owner; /* stands for a merged server in every run, whatever its label there */

    /* The step that stands for it, packed, and the run of that step. */
    struct bytes line;
    size_t origin;

    /* Where it happened. `call` is NULL outside calls. */
    const struct compared *call;
    struct bytes server;
    enum phase phase;

    /* Processes. */
    bool speaks;
    bool forked; /* it runs its parent's program */
    const struct compared *parent;

    struct bytes name; /* tool, target, program, rule, kind of gap or label of a fold */

    /* Calls and effects: each source that it carries, with its flow. NULL if there is none. */
    json_t *flows;

    /* Calls and notifications. */
    struct bytes method;
    enum side from;
    enum call_kind kind;
    bool repeat; /* the same as the call before it */

    /* Effects and folds. A finding that is an error or a warning is also to be reviewed. */
    bool ok;
    bool past_limit;
    enum operation op;
    enum verdict verdict;
    struct bytes source;
    struct bytes change; /* what a chmod sets, or what is done where no file is opened */
    struct bytes fold;
    struct bytes example; /* one run's target, if random parts were aligned */

    /* One for each run that has it, in the order of the runs. */
    struct sighting *sightings;
    size_t seen;
};

struct compared_list {
    struct compared **items;
    size_t count;
    size_t capacity;
};

/* How the calls to one tool ended, over all runs. */
struct tool_tally {
    struct bytes server;
    struct bytes tool;
    int64_t calls;
    int64_t exercised;
};

/* Read it after comparison_finish. Lists are in order of first appearance. */
struct comparison {
    struct comparison_options options;

    struct {
        struct compared_run *items;
        size_t count;
        size_t capacity;
    } runs;
    size_t set_size[SET_BOTH];
    size_t blind[ASPECT_COUNT][SET_BOTH]; /* runs that could have shown nothing of an aspect */
    bool has_several_servers;             /* in some run */

    struct compared_list contract; /* servers, tools, prompts and resources */
    struct compared_list calls;
    struct compared_list processes;
    struct compared_list effects;
    struct compared_list folds; /* a sighting's count is of distinct targets */
    struct compared_list findings;
    struct compared_list gaps;
    struct compared_list notifications;

    struct table tools; /* of struct tool_tally */

    struct table files; /* of each struct file_line */
    struct names *names;
    struct incidental *incidental;
    struct merger *merger;
};

struct file_line comparison_locate(struct comparison *comparison, struct bytes at);

/* Sets a member to FILE:LINE, unless that is unknown. */
void file_line_set(json_t *object, const char *key, struct file_line place);

/* Whether there are two sets of runs. */
bool comparison_has_sides(const struct comparison *comparison);

/* Whether calls had to be grouped, and whether anything else could only be counted. */
bool comparison_passed_call_limit(const struct comparison *comparison);
bool comparison_passed_other_limit(const struct comparison *comparison);

/* Appends recorded text of one run as it is compared, with $PROJECT, $HOME, $SERVER and "*". */
void comparison_normalise(const struct comparison *comparison, size_t run, struct buffer *out,
                          struct bytes text);

/* The same for every string in a tree. A new reference; NULL for NULL. */
json_t *comparison_normalise_tree(const struct comparison *comparison, size_t run,
                                  const json_t *tree);

/* The same with the places of one server of a merged run. */
json_t *comparison_normalise_for(const struct comparison *comparison, size_t run,
                                 struct bytes server, const json_t *tree);

/* Its step, normalised, with `seen`, `runs`, `stability` and `side`. A new reference. */
json_t *compared_to_tree(const struct comparison *comparison, const struct compared *item);

/* Gives a tree the `fields` and `sends` of all a request's sightings. False if they were too many.
 */
bool compared_set_contents(json_t *tree, const struct compared *request);

/* Sets `seen`, `runs` and `stability`. */
void compared_set_stability(json_t *tree, size_t seen, size_t runs);

/* False if its block was cut short. */
bool compared_run_is_whole(const struct compared_run *run);

/* The manifest of the run, or if it is merged of the server with that label. NULL if there is none.
 */
json_t *compared_run_manifest(const struct compared_run *run, struct bytes server);

/* How much of one aspect the run could have shown. */
enum extent compared_run_extent(const struct compared_run *run, enum aspect aspect);

/* Which sets of runs have it. */
enum run_set compared_set(const struct comparison *comparison, const struct compared *item);

/* Whether its client ended the server with a signal, and not by closing its input. */
bool compared_run_was_signalled(const struct compared_run *run);

/* How many runs of a set could have had it. At shutdown, only those that were ended that way. */
size_t compared_occasions(const struct comparison *comparison, const struct compared *item,
                          enum run_set set);

/* Whether every run that has it got the very same answer, or was given the same arguments. */
bool compared_has_one_answer(const struct compared *item);
bool compared_has_one_input(const struct compared *item);

/* The first sighting in one set of runs, or NULL. */
const struct sighting *compared_first_in(const struct comparison *comparison,
                                         const struct compared *item, enum run_set set);

/* Whether an effect is routine, and so no difference whichever runs have it. */
bool compared_is_routine(const struct compared *effect);

/* The tool, or else the method. */
struct bytes compared_call_label(const struct compared *call);

#endif
