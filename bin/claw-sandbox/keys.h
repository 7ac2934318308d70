/*
 * Variables that hold a model's key, as the manifests name them with `key` and `keys`. Every
 * agent's count in every sandbox, because models.env is the same for all.
 */
#pragma once

#include "sandbox.h"

bool keys_include(const char *name);

/* Adds the agent's own from claw's environment. In a shared workspace, refuses a subscription. */
void keys_inherit(const struct sandbox *sandbox);

/* Moves each key in the loan's variables into a route, or if it has none, removes it. */
void keys_route(const struct sandbox *sandbox, cJSON *loan);

void keys_withhold_all(cJSON *variables); /* and all that are named like secrets */

bool keys_are_sent_to(const char *name); /* whether that variable holds a model's address */

/* A variable of the agent's own settings that keys_route has withheld, or NULL. Borrowed. */
const char *keys_desks_secret(const char *name);
