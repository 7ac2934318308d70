/*
 * A workspace's sessions with each provider. state/workspaces/NAME/sessions/KEY holds the `ref` of
 * the current one: its id, or "new" and a unique word until the agent has given it an id. The word
 * lets a running turn notice a /new, and not undo it. Failure is false, with errno.
 */
#pragma once

#include "store/record/record.h"

/* In a workspace's state: `claw resume --terminal` keeps it locked, with its process id inside. */
#define TERMINAL_FILE "terminal"

struct session {
	char *workspace, *provider;
	char *topic; /* NULL, unless the chat has threads with a session each */
	char *ref;   /* as it was when we last read or wrote it */
};

char *session_topic(const cJSON *record);                           /* or NULL; caller frees */
void session_topics(const char *workspace, struct strings *topics); /* all that have a session */

struct session session_current(const char *workspace, const char *provider, const char *topic);
void session_free(struct session *session);

const char *session_id(const struct session *session); /* borrowed, or NULL if it is to be new */
bool session_switch(struct session *session, const char *id); /* NULL starts afresh */
/* Saves the id that the agent gave, unless the user has switched sessions meanwhile. */
bool session_started(struct session *session, const char *id);

/*
 * Its info is {opening, last, turns, input, output, cost, context, window, failures, persona}, and
 * `latest`, the id of the last message that it was given.
 */
cJSON *session_info(const struct session *session); /* caller frees */
void session_save_info(const struct session *session, const cJSON *info);
long long session_last_used(const struct session *session); /* to compare with others; 0 if never */
void session_forget(const struct session *session);

bool session_set_name(const struct session *session, const char *name); /* NULL removes it */
char *session_get_name(const struct session *session);                  /* or NULL; caller frees */

/* The provider's sessions as {id, name, opening, at}, newest first. Caller frees. */
cJSON *session_list(const struct session *session);
