/*
 * The agent gets copies of the owner's login files, in its private home, so that nothing it does to
 * them reaches the owner's hooks and settings. state/workspaces/NAME/lent holds what it was last
 * given, which shows which side has changed, even after a crash. Only refreshed tokens go back.
 */
#pragma once

#include "login_file.h"

void login_lend(const struct sandbox *sandbox); /* at the start; a shared one loses its copies */
void login_sync(const struct sandbox *sandbox); /* after a change on either side, and at the end */

/* Where such a change would show, and whether a file of this name there holds tokens. */
void login_directories(const struct sandbox *sandbox, struct strings *directories);
bool login_has_file(const struct sandbox *sandbox, const char *name);
