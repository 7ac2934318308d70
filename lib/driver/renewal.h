/*
 * Keeps a sandbox's access token fresh, by running `claw-sandbox --renew` when it is due. A driver
 * does this for its agent, as it knows when that is idle. Any other sandbox does it for itself.
 */
#pragma once

#include "base/process/loop.h"

/* The file that holds the time of the next renewal, if there is to be one. Caller frees. */
char *renewal_file(const char *workspace, const char *provider);

void renewal_open(const char *workspace, const char *provider); /* first; keeps the pointers */

/* While `in_use`, the token is renewed in time. Otherwise nothing runs. Cheap to repeat. */
void renewal_keep(bool in_use);

/* If the token is due, renews it and returns true. `then` is called later, unless cancelled. */
bool renewal_await(callback *then);
void renewal_cancel(void);

void renewal_follow_owner(void); /* lends the owner's token again, as it has changed */
