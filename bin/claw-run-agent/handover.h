/* Carries work over from one turn to another: past a refusal, and from one agent to the next. */
#pragma once

#include "turn.h"
#include "workspace/session.h"

/* The session in which a turn runs. For /new TEXT, this starts it. */
struct session handover_session(const cJSON *record, const struct turn_options *options);

/*
 * Notes in the record, as `cut`, how far its turn got. `said` is the answer so far, and `worked` is
 * whether the agent said or did anything.
 */
void handover_note_cut(cJSON *record, const struct session *session, bool worked, const char *said);

void handover_note_steer(cJSON *record, const char *text); /* for whoever runs it again */

/*
 * Adds what the session has missed to a prompt's context. A cut turn is asked to go on. `info` is
 * the session's, or NULL if the message has a session to itself.
 */
void handover_add_context(cJSON *prompt, const cJSON *record, const struct session *session,
                          cJSON *info);

void handover_note_answer(const cJSON *prompt, const cJSON *record, const struct session *session,
                          const char *answer);
