/* What Codex asks of the user: permissions and questions. */
#pragma once

#include "base/text/json.h"

void requests_reset(void);                                    /* as a turn begins */
void requests_serve(const char *method, const cJSON *line);   /* one that waits for a response */
void requests_track(const char *method, const cJSON *params); /* any other line */
