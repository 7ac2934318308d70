/*
 * The common part of a driver whose agent keeps running between turns and speaks JSON lines.
 *
 * A turn is one request from claw, and ends in one `done` or `failed` event. A run is one stretch
 * of the agent's work. A turn has several if a steer comes late, and the agent may begin a run
 * outside any turn. The driver speaks the agent's protocol. This code starts and replaces the
 * agent, decides which runs belong to the turn, and ends the turn.
 */
#pragma once

#include "driver/model.h"
#include "driver/rpc.h"
#include "driver/session_files.h"
#include "driver/transcript.h"

#define NOTHING_TO_COMPACT "There is nothing to compact yet."
#define NOT_SERVED "claw does not serve this request"

struct agent {
	const char *provider;       /* the name of its folder, or NULL in a shared driver */
	const char *id_key;         /* the field in which a call carries its id */
	bool compaction_takes_text; /* as instructions for the summary */
	struct session_files files;
	struct model_calls model;

	/* These read agent_request, which may come from an option: see driver_open. */
	void (*arguments)(struct strings *argv); /* adds those after the program and the user's own */
	void (*begin)(bool fresh);               /* `fresh`: the agent has just been started */
	void (*on_line)(const cJSON *line);
	void (*steer)(const char *text); /* only during a run of the turn */
	void (*abort)(void);             /* likewise */

	/* Optional. It sees each request between turns first, and returns true if it served it. */
	bool (*serve)(const cJSON *request);
};

int agent_main(int argc, char **argv, const struct agent *kind);

extern const cJSON *agent_manifest;
const char *agent_title(void);
const char *agent_program(void);

extern struct transcript agent_transcript;
extern cJSON *agent_request;              /* NULL between turns */
bool agent_request_is(const char *types); /* one of them, with spaces between */

/* These come from the last request, and hold between turns too. */
extern bool agent_auto_approves; /* its ordinary tools need no approval */
extern char *agent_memory;       /* to give to the model again after a compaction, or NULL */

void agent_responded(void);   /* stops the clock of models.start_timeout */
void agent_run_started(void); /* until the run ends, what the agent says belongs to the turn */
bool agent_in_run(void);

/* While a message is on its way to the agent, the end of a run must not end the turn. */
void agent_hold_turn(void);
void agent_release_turn(void);

/* Each ends the turn. A failure ends the agent too. */
void agent_done(const char *text);
void agent_fail(const char *cause, const char *template, ...) PRINTF(2);
bool agent_fail_if(const char *reason); /* unless that is NULL; true if it failed */
void agent_report_login(bool logged_in);

/* These end no turn. */
void agent_notice(const char *template, ...) PRINTF(1);                     /* to the chat */
void agent_report_unsupported(const char *kind, const char *message);       /* a request to us */
void agent_report_steer(bool ok);                                           /* once for each */
void agent_report_model(const char *id, const char *label, cJSON *efforts); /* takes `efforts` */
