/* The chat commands: the executables in $CLAW_HOME/commands and libexec/claw/commands. */
#pragma once

#include "base/text/json.h"

/* {name, path, summary, guests}, from the file's header, or NULL. Caller frees. */
cJSON *command_find(const char *name);

cJSON *command_menu(void); /* an array of those, by name; caller frees */
