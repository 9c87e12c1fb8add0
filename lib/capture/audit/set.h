/* A set of runs that differ in nothing: its plan, what the sandbox allows, and what was varied. */
#ifndef CAPTURE_AUDIT_SET_H
#define CAPTURE_AUDIT_SET_H

#include "capture/network/network.h"
#include "capture/plan/plan.h"

enum network_kind {
    NETWORK_STAND_IN,
    NETWORK_NONE,
    NETWORK_REAL,
};

struct permissions {
    enum network_kind network;
    bool read_only;
    struct words binds;
    bool is_setup; /* which has the network, and is not trusted with the user's secrets for that */

    struct words allowed_hosts;
    struct audit_network stand_in;
};

struct set {
    const char *varied; /* KIND:CHANGE, by which it differs from the first set; or NULL */
    struct plan plan;
    struct permissions permissions;
};

/* Applies the change to what the options ask for. Close the set in any case. */
bool set_open(struct set *set, const struct audit_options *options, struct scrubber *scrubber,
              struct concealer *concealer, struct error *error);
void set_close(struct set *set);

/* The part of the change that concerns the task, once the plan has all of it. */
bool set_vary_task(struct set *set, struct error *error);

/* Whether a call can reach a real host, and whether a socket outside the sandbox. */
bool set_has_real_effects(const struct set *set);
bool set_binds_a_socket(struct set *set);

#endif
