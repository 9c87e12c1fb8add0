/* Which hosts a profile has to allow or refuse, given what a server did on the network. */
#ifndef JUDGE_PROFILE_HOSTS_H
#define JUDGE_PROFILE_HOSTS_H

#include "judge/profile/profile.h"
#include "step/effect.h"

void host_needs_allow(struct profile *profile, const struct effect *effect);

/* False if the effect is aimed at no other machine, as a listener or a socket file is. */
bool host_needs_refuse(struct profile *profile, const struct effect *effect, const char *why);

#endif
