/* What the driver needs of the parser. */
#pragma once

#include "driver/transcript.h"

extern const struct parser codex_parser;
extern char *codex_thread; /* the thread that was opened, or NULL; any other is a subagent's */
bool codex_is_subagent(const cJSON *line);
