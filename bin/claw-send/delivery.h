/* A reply as the parts that a channel can take: its text, its buttons and its files. */
#pragma once

#include "channel/channel.h"

/*
 * {parts}: each as markup made it, perhaps with "buttons" or a "file"; or a "file" alone.
 * NULL, with errno, if a very long answer cannot be written to its file. Caller frees.
 */
cJSON *delivery_plan(const struct channel *channel, const cJSON *record, bool literal);

/* If the first part is a file with a caption, makes it two parts. */
bool delivery_part_from_caption(cJSON *delivery);

/* The caller frees what these return. */
cJSON *delivery_file(const struct channel *channel, const cJSON *listed, char **obstacle);
cJSON *delivery_excuse(const struct channel *channel, const cJSON *listed, const char *reason);
char *delivery_typed_buttons(const cJSON *record);
