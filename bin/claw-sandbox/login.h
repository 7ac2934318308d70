/*
 * The sandbox's access to a model: filtered copies of the agent's own files, a subscription's
 * access token, and placeholders for keys. Nothing is ever copied back to the owner's home.
 */
#pragma once

#include "sandbox.h"

/*
 * Takes the keys out of the variables and the files, after renewing a token that is due if
 * `may_renew`. Exits if the owner's set-up cannot work in a sandbox.
 */
void login_prepare(struct sandbox *sandbox, bool may_renew);

void login_lend(const struct sandbox *sandbox); /* then opens the gateway, and writes files */
void login_lend_tokens(const struct sandbox *sandbox); /* or writes only those that hold tokens */

/* Adds the files that the gateway's keys may come from, so that a new key restarts the agent. */
void login_add_key_files(struct buf *inodes);

/* If a token was lent, keeps it renewed, and adds the owner's directory to `events`. */
void login_watch(const struct sandbox *sandbox, int events);
void login_follow_owner(const struct sandbox *sandbox); /* after such an event */
