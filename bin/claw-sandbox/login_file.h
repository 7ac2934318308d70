/*
 * One of an agent's own files, of which a sandbox gets a filtered copy in its private home. A file
 * is handled as a JSON object if its name ends in .json or .toml, and otherwise as a JSON string.
 */
#pragma once

#include "sandbox.h"

/* From a manifest's line `login_file NAME [tokens] [in_home] [only KEY... | except KEY...]`. */
struct login_file {
	const char *provider;
	char *name;
	bool holds_tokens, in_home;
	const char *only, *except; /* patterns of top-level keys */
	char *original, *copy;     /* paths; the copy's is relative to the private home */
};

#define autologin __attribute__((cleanup(login_file_free)))
struct login_file login_file_of(const cJSON *manifest, const cJSON *line);
void login_file_free(struct login_file *file);

cJSON *login_file_parse(const struct login_file *file, const char *text); /* or NULL */
char *login_file_print(const struct login_file *file, const cJSON *content);

/* The part of the owner's file that may be lent, or NULL. Exits if the file is broken. */
cJSON *login_file_read(const struct login_file *file);

/* Takes out of `content` what the line lends, or with `lent` false all the rest. */
void login_file_remove_keys(const struct login_file *file, cJSON *content, bool lent);

/*
 * Puts `content` in the copy, or with NULL takes back what was lent. The copy keeps the agent's own
 * keys beside those that `only` names. Unless it holds tokens, it also keeps the agent's changes
 * until `content` changes. Exits if it cannot.
 */
void login_file_write(const struct sandbox *sandbox, const struct login_file *file,
                      const cJSON *content);
