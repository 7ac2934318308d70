/*
 * The agent gets copies of the owner's login files, in its private home, so that nothing it does to
 * them reaches the owner's hooks and settings. state/workspaces/NAME/lent holds what it was last
 * given, which shows which side has changed, even after a crash. Only refreshed tokens go back.
 */
#pragma once

#include "sandbox.h"

/* From a manifest's line `login_file NAME [tokens] [in_home] [only KEY... | except KEY...]`. */
struct login_file {
	char *name;
	bool holds_tokens, in_home;
	const char *only, *except;
	char *original, *copy; /* paths; the copy's is relative to the private home */
};

#define autologin __attribute__((cleanup(login_file_free)))
struct login_file login_file_of(const cJSON *manifest, const cJSON *line);
void login_file_free(struct login_file *file);

void login_lend(const struct sandbox *sandbox); /* at the start; a shared one loses its copies */
void login_sync(const struct sandbox *sandbox); /* after a change on either side, and at the end */

/* Where such a change would show, and whether a file of this name there holds tokens. */
void login_directories(const struct sandbox *sandbox, struct strings *directories);
bool login_has_file(const struct sandbox *sandbox, const char *name);
