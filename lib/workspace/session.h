/*
 * A workspace's conversations with each provider, under state/workspaces/NAME. sessions/KEY holds
 * the id of the current one. To start afresh is to write "new" and something unique there, so that
 * a turn under way can tell, and does not undo it. Failure is false, with errno.
 */
#pragma once

#include "store/record/record.h"

struct session {
	char *workspace, *provider;
	char *topic; /* NULL, unless the chat has threads with a session each */
	char *ref;   /* the file's text when we last read or wrote it */
};

char *session_topic(const cJSON *record); /* or NULL; caller frees */

struct session session_current(const char *workspace, const char *provider, const char *topic);
void session_free(struct session *session);

const char *session_id(const struct session *session); /* borrowed, or NULL if it is to be new */
bool session_switch(struct session *session, const char *id); /* NULL starts afresh */
bool session_started(struct session *session,
                     const char *id); /* unless it was switched meanwhile */

/* {opening, last, turns, input, output, cost, context, window, failures, persona}. Caller frees. */
cJSON *session_info(const struct session *session);
void session_save_info(const struct session *session, const cJSON *facts);
void session_forget(const struct session *session);

bool session_set_name(const struct session *session, const char *name); /* NULL removes it */
char *session_get_name(const struct session *session);                  /* or NULL; caller frees */

/* The provider's sessions as {id, name, opening, at}, newest first. Caller frees. */
cJSON *session_list(const struct session *session);
