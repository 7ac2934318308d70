/* With CLAW_READ_ONLY set, a driver refuses whatever its agent wants to do that is not reading. */
#pragma once

#include <stdbool.h>

#define READ_ONLY_REFUSAL                                                                          \
	"[claw] That was refused, as nothing may be changed in this turn. You can read and search "    \
	"with plain commands, such as cat, ls, grep, rg, find, sed -n and git log or diff, joined by " \
	"pipes, with no redirection or $."

bool read_only(void);

/* Whether a shell line is known to change nothing. Whatever is not understood may. */
bool command_only_reads(const char *line);
