/* How the user reaches package registries: mirrors, proxies and certificate authorities. */
#ifndef CAPTURE_AUDIT_REGISTRY_H
#define CAPTURE_AUDIT_REGISTRY_H

#include "capture/plan/plan.h"
#include "capture/sandbox/exposure.h"

/*
 * A new object of variables that give a set-up those settings, from the caller's environment and
 * the settings files of npm and pip. Login tokens are never among them. The files that they name
 * are shown, and those and their hosts go into the `files` and `hosts` of the manifest's `setup`.
 */
json_t *registry_variables(struct plan *plan, struct exposure *exposure, json_t *setup);

/* The same with only the caller's certificate authorities, for a server that has the network. */
json_t *registry_authorities(struct exposure *exposure);

#endif
