/* A command that prints a key runs on the host, so no agent may be able to change it. */
#pragma once

#include "base/text/json.h"

/*
 * Why the key's command may not run, or NULL. It looks at the files that the command names, and
 * cannot see what those call in turn. Caller frees.
 */
char *key_command_refusal(const cJSON *key);
