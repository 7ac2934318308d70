/*
 * Finds chat commands: the executable files in $CLAW_HOME/commands, or else libexec/claw/commands.
 * A command is {name, path, summary, group, aliasOf, guests}, read from its header. The caller
 * frees the results.
 */
#pragma once

#include "base/text/json.h"

bool command_is(const char *name, const char *wanted); /* by that name, or an alias */

cJSON *command_find(const char *name); /* or NULL; an alias gives what it stands for */
cJSON *command_menu(void);             /* all of them, in an object sorted by name */

cJSON *command_read(const char *directory, const char *name); /* NULL if it is no executable file */

/* Why the system cannot run the script as it was saved, or NULL. Caller frees. */
char *command_fault(const char *path);
