/*
 * The agent works on copies of the owner's login, in its private home, so it may rewrite or rename
 * them and still reach none of the owner's hooks and settings. state/workspaces/NAME/lent holds
 * what it was last given, which tells whose copy has changed, even after a crash. Only refreshed
 * tokens travel back.
 */
#pragma once

#include "sandbox.h"

void login_lend(const struct sandbox *sandbox); /* before a start; a shared one loses its copies */
void login_exchange(
    const struct sandbox *sandbox); /* after a change on either side, and at the end */

void login_directories(const struct sandbox *sandbox, struct strings *directories); /* to watch */
bool login_has_file(const struct sandbox *sandbox, const char *name);
