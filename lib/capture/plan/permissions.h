/* What the sandbox lets a server do. */
#ifndef CAPTURE_PLAN_PERMISSIONS_H
#define CAPTURE_PLAN_PERMISSIONS_H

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

/* What the options ask for. Free the permissions in any case. */
bool permissions_read(struct permissions *permissions, const struct audit_options *options,
                      struct error *error);

/* Once they are final: prepares the stand-in, if the plan's server gets one. */
bool permissions_open(struct permissions *permissions, const struct audit_options *options,
                      const struct plan *plan, struct error *error);

void permissions_free(struct permissions *permissions);

/* Whether a call can reach anything outside the sandbox. */
bool permissions_have_real_effects(const struct permissions *permissions);

#endif
