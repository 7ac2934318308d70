/* What a receiver keeps in state/channels/CHANNEL. The caller frees what these return. */
#pragma once

#include "base/file/file.h"

char *state_path(const char *channel, const char *name);
cJSON *state_read(const char *channel, const char *name); /* or NULL */

/* Failure is logged, and is false with errno. */
bool state_write(const char *channel, const char *name, const cJSON *value,
                 enum durability durability);
