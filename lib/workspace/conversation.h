/*
 * A conversation is a workspace's own, or one of its topics'. It may have its own values for
 * models.provider, approvals, and each provider's model and effort. They are kept by key in
 * state/workspaces/NAME/choices/TOPIC.json, and the workspace's in workspace.json beside it.
 */
#pragma once

#include "base/text/mem.h"

/* The topic's value, else the workspace's, else the setting. `topic` may be NULL. Caller frees. */
char *conversation_setting(const char *workspace, const char *topic, const char *key, ...)
    PRINTF(3);

/* A NULL value removes the conversation's own. False, with errno. */
bool conversation_set(const char *workspace, const char *topic, const char *key, const char *value);
