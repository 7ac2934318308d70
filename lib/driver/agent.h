/*
 * An agent that stays warm behind a protocol of JSON lines. The driver knows that protocol, and
 * this knows what a turn is: it starts and replaces the agent, tells the turn's own runs from those
 * that the agent begins by itself, and sees that each turn ends once.
 */
#pragma once

#include "driver/rpc.h"
#include "driver/session_files.h"
#include "driver/transcript.h"

#define NOTHING_TO_COMPACT "There is nothing to compact yet."

struct agent {
	const char *provider, *name;
	const char *package;    /* on npm */
	const char *login_hint; /* ends the advice to log in */
	const char *id_key;     /* of a call */
	bool compacts_as_told;  /* it takes a compaction's `text` as instructions */
	struct archive archive;

	/* These read agent_request, which may be a command: see driver_open. */
	void (*arguments)(struct strings *argv); /* those after the program and the user's own */
	void (*begin)(bool fresh);               /* `fresh`: the agent has just been started */
	void (*hear)(const cJSON *line);
	void (*steer)(const char *text); /* only while the turn runs */
	void (*abort)(void);             /* likewise */
};

int agent_main(int argc, char **argv, const struct agent *kind);

extern struct transcript agent_transcript;
extern cJSON *agent_request; /* NULL between turns */
bool agent_serving(const char *type);

/* These come from the last request, and hold between turns too. */
extern bool agent_acts_freely; /* its ordinary tools need no approval */
extern char *agent_memory;     /* what no compaction may take from it, or NULL */

void agent_awake(void);   /* it has started, and is not hung */
void agent_running(void); /* from here to the end of its run, what it says is the turn's */
bool agent_is_running(void);

/* A message is on its way to the agent, so that the end of a run is not yet the end of the turn. */
void agent_hold(void);
void agent_release(void);
void agent_steered(bool ok); /* once for each steer */

/* Messages to the chat that end no turn. The second names a request that claw cannot relay. */
void agent_notice(const char *template, ...) PRINTF(1);
void agent_declined(const char *kind, const char *message);

void agent_done(const char *text);
void agent_fail(const char *cause, const char *template, ...) PRINTF(2); /* and ends the agent */
bool agent_refused(const char *reason); /* unless that is NULL, fails so and returns true */
void agent_offer_model(const char *id, const char *label, cJSON *efforts); /* takes `efforts` */
void agent_checked(bool logged_in);
