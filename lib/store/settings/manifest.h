/*
 * What each platform and each agent declares about itself, in libexec/claw/KIND/NAME/manifest.
 * A user's own driver has one in $CLAW_HOME/drivers/NAME, which hides a shipped one of that name.
 * A line is a key, spaces and a value, or a comment that starts with #. A key may repeat.
 * lib/sh/manifest.sh reads the same files.
 *
 * Here a manifest is a JSON object whose `string` is NAME, with an array of the values of each key.
 * The files are read once, and everything returned is borrowed for the life of the process.
 */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

enum manifest_kind {
	CHANNEL_MANIFESTS,
	DRIVER_MANIFESTS,
};

/* For json_each, sorted by the key `order` and then by name. Exits if one cannot be read. */
const cJSON *manifests(enum manifest_kind kind);
void manifests_read_new(enum manifest_kind kind); /* adds the folders that have come since */

const char *manifest_names(enum manifest_kind kind);                   /* separated by spaces */
const cJSON *manifest_find(enum manifest_kind kind, const char *name); /* or NULL */
const char *manifest_value(const cJSON *manifest, const char *key);    /* the first, or NULL */

/* Whether one of the key's words, as a pattern of the shell's, matches `text`. */
bool manifest_matches(const cJSON *manifest, const char *key, const char *text);

/* Each adds the words of the key's values that `words` lacks: of one manifest, or of all. */
void manifest_words(const cJSON *manifest, const char *key, struct strings *words);
void manifests_words(enum manifest_kind kind, const char *key, struct strings *words);
