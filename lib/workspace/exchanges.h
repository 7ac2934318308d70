/*
 * A conversation's last few exchanges, whichever agent had them, so that one that takes over can be
 * told what it missed. They are in state/workspaces/NAME/exchanges/TOPIC.jsonl.
 * `topic` may be NULL.
 */
#pragma once

#include "workspace/session.h"

void exchanges_add(const char *topic, const struct session *session, const cJSON *record,
                   const char *answer);

/* Those since the session's own last, as {sender, message, provider, answer}. Caller frees. */
cJSON *exchanges_missed(const char *topic, const struct session *session);

void exchanges_forget(const char *workspace, const char *topic);
