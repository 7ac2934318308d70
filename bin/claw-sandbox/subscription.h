/*
 * Renewing a subscription's access token. The agent's `renew` script has the owner's own CLI do it,
 * since a refresh token works only once and must stay with that CLI.
 */
#pragma once

#include "sandbox.h"

bool subscription_is_due(const cJSON *loan);

int subscription_lock(const struct sandbox *sandbox); /* waits for every other workspace */

/* Renews what is due, unless another workspace has tried that since `since`. True if it tried. */
bool subscription_renew(const struct sandbox *sandbox, const cJSON *loan, int lock,
                        long long since);

/* Writes the file that driver/renewal.h reads. What is still due after a try must wait a while. */
void subscription_schedule(const struct sandbox *sandbox, const cJSON *loan, bool tried);
