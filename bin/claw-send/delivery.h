/* Splits a reply's text, buttons and files into the parts that a channel can send. */
#pragma once

#include "channel/channel.h"

/*
 * Returns {parts}. A part is text from markup_parts, perhaps with "buttons" or a "file", or else a
 * "file" alone. NULL, with errno, if a very long answer cannot be written to a file. Caller frees.
 */
cJSON *delivery_plan(const struct channel *channel, const cJSON *record, bool literal);

/* If the first part is a file with a caption, makes it two parts. */
bool delivery_split_caption(cJSON *delivery);

/* The caller frees what these return. */
cJSON *delivery_file(const struct channel *channel, const cJSON *listed, char **error);
cJSON *delivery_file_notice(const struct channel *channel, const cJSON *listed, const char *reason);
cJSON *delivery_buttons(const struct channel *channel, const cJSON *record); /* all, or else NULL */
char *delivery_buttons_as_text(const cJSON *record);
