/* $CLAW_HOME, where all state lives. */
#pragma once

#include "base/text/mem.h"

/* Creates the home if need be, and starts logging to logs/TOPIC.log. Exits on a newer format. */
void home_open(const char *topic);

const char *home_directory(void);                     /* absolute */
char *home_path(const char *template, ...) PRINTF(1); /* caller frees */

/* The user's own KIND/NAME if there is one, else libexec/claw's. Caller frees. */
char *home_or_shipped(const char *kind, const char *name);
