/*
 * A conversation is a workspace's own, or one of its topics'. It may have its own values for
 * models.provider, approvals, and each provider's model and effort. They are kept by key in
 * state/workspaces/NAME/choices/TOPIC.json, and the workspace's in workspace.json beside it.
 */
#pragma once

#include "workspace/session.h"

/* The topic's value, else the workspace's, else the setting. `topic` may be NULL. Caller frees. */
char *conversation_setting(const char *workspace, const char *topic, const char *key, ...)
    PRINTF(3);

/* The current session of its own agent. */
struct session conversation_session(const char *workspace, const char *topic);

/* Its file in a folder of the workspace's state: FOLDER/TOPIC, and then `suffix`. Caller frees. */
char *conversation_path(const char *workspace, const char *topic, const char *folder,
                        const char *suffix);

/* For a command, whose conversation is in its environment. The first two are borrowed. */
const char *conversation_workspace(void); /* CLAW_WORKSPACE, or main; exits if it is no name */
const char *conversation_topic(void);     /* CLAW_TOPIC, or NULL; likewise */
char *conversation_provider(const char *workspace); /* of that topic; caller frees */

/* A NULL value removes the conversation's own. False, with errno. */
bool conversation_set(const char *workspace, const char *topic, const char *key, const char *value);
