/* Plays the steps of a task through a client, and keeps the account that goes in the manifest. */
#ifndef CAPTURE_TASK_PLAYER_H
#define CAPTURE_TASK_PLAYER_H

#include "capture/client/client.h"

struct player {
    struct client *client;
    const json_t *task;
    json_t *names; /* for placeholders; each named step adds its result */
    double settle;
    struct buffer *failures; /* gets the text of each reply that the task did not expect */
};

/* The client's answers for that task. `project` is the default root, and may be NULL. */
json_t *player_answers(const json_t *task, const json_t *names, const char *project);

/* The account of a task that has not been played: one entry for each step that sends a request. */
json_t *player_new_account(const json_t *task);

/* The first tool that the task calls and that is not marked read-only, or NULL. */
const char *player_first_writer(const json_t *task, const json_t *tools);

/* Fills in the account. False, with the `problem`, if the server stopped answering. */
bool player_play(struct player *player, json_t *account, struct error *problem);

#endif
