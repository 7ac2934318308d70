/* The ids by which a person or a chat is known, and the lists in the settings that name them. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"

/* A platform defines one if an id can be written in several ways. */
struct address_format {
	const char *channel;
	char *(*normalize)(const char *id, bool of_group);
	/* What replaces the text after an id's digits in a workspace's name, or NULL to use a hash. */
	const char *(*workspace_suffix)(const char *rest);
};

const struct address_format *identity_format(const char *channel); /* or NULL */

/* An id as the platform writes it, from one that a person typed. Caller frees. */
char *identity_normal(const char *channel, const char *id, bool of_group);

/* Adds an id, or each in an array, in normal form. NULL adds nothing. */
void identity_add(struct strings *ids, const char *channel, const cJSON *given);

/* The first id in the setting channels.CHANNEL.LIST that is one of `ids`. Borrowed, or NULL. */
const char *identity_listed(const char *channel, const char *list, const struct strings *ids);
