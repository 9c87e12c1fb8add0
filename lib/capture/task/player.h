/* Plays the steps of a task through a client, and keeps the account that goes in the manifest. */
#ifndef CAPTURE_TASK_PLAYER_H
#define CAPTURE_TASK_PLAYER_H

#include "capture/client/client.h"
#include "capture/made_up/agenda.h"

struct player {
    struct client *client;
    json_t *task;
    json_t *names;   /* for placeholders; each named step adds its result */
    json_t *account; /* an entry for each step that sends a request */
    double settle;
    bool has_chosen_timeout; /* by the user, so a made-up step has it too */
    struct buffer *failures; /* gets the text of each reply that the task did not expect */
    const char *progress;    /* how the line on a terminal begins, or NULL for none */

    /* If set, its steps are added to the task once that has been played. */
    struct agenda *agenda;

    /* Ends the server and opens the client on a new one. Only made-up steps cause that. */
    bool (*restart)(void *owner, struct error *problem);
    void *owner;

    size_t played; /* entries of the account */
    size_t hangs;
};

/* The client's answers for that task. `project` is the default root, and may be NULL. */
json_t *player_answers(const json_t *task, const json_t *names, const char *project);

/* The account of a task that has not been played: one entry for each step that sends a request. */
json_t *player_new_account(const json_t *task);

/* The first tool that the task calls and that is not marked read-only, or NULL. */
const char *player_first_writer(const json_t *task, const json_t *tools);

/* Fills in the account. False if the server stopped answering, with any `problem` in that. */
bool player_play(struct player *player, struct error *problem);

/*
 * A new object that gives the reason for each of the tools that no step called as expected. Whether
 * a request exercised one all the same is known only once its effects are judged.
 */
json_t *player_missed(const struct player *player, const json_t *tools);

#endif
