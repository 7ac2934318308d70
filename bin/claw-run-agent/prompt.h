/* What the agent is told in a turn. */
#pragma once

#include "access/access.h"
#include "workspace/session.h"

/*
 * The driver's request, without its session and context. It saves the files; if one cannot be
 * saved, `unsaved` says why, and the request must not be sent. Caller frees.
 */
cJSON *prompt_make(const cJSON *record, const struct grant *grant, const char *model);

/* Adds those, and notes in the session's `facts` what it has now been told. */
void prompt_place(cJSON *prompt, const cJSON *record, const struct grant *grant,
                  const struct session *session, cJSON *facts);

/* Its turn has ended well, so the shell output that it carried need not be sent again. */
void prompt_heard(const cJSON *prompt, const char *workspace);
