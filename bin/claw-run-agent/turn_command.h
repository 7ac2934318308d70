/* The commands that are a turn with the rest of their text: /new, /plan and /consult. */
#pragma once

#include "access/access.h"

struct turn_command {
	const char *text;   /* for the agent; borrowed from the record. NULL if it is no such command */
	bool starts_afresh; /* /new */
	bool plans;         /* /plan */
	char consulted[101]; /* /consult's provider, or "" */
};

/* A command with the wrong arguments is not one of these: its file explains the mistake. */
struct turn_command turn_command_read(const cJSON *record, enum role role);
