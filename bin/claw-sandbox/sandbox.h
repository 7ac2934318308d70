/* Where an agent runs. claw-sandbox(1) and the security guide say what it may see. */
#pragma once

#include "workspace/project.h"
#include "workspace/workspace.h"

#define AGENT_ID 1000 /* the uid and gid that root's agent gets */

struct sandbox {
	const char *workspace, *provider, *runtime;
	const cJSON *manifest; /* the provider's, or NULL if its driver is a plain executable */
	char *runtime_path;    /* NULL under none */
	bool shared;           /* someone other than an owner can write to the workspace */
	bool on_terminal;
	bool no_login;                     /* it gets no key or token */
	bool caller_renews;                /* a subscription's token, so the monitor does not */
	bool offline;                      /* it asked for no network, so it gets no listeners */
	bool git_only;                     /* it runs claw's Git scripts, and no agent */
	bool own_network;                  /* its loopback is not the host's */
	char *directory, *home, *requests; /* each has the same path inside */
	struct project project;
	const char *start; /* where the command starts, as it is named inside */
	struct strings command;
	cJSON *variables; /* the command's whole environment, by name */
};

/* Chooses the runtime and the variables, and makes and enters the workspace. Exits if it cannot. */
void sandbox_prepare(struct sandbox *sandbox);

/* Sets the command's PATH, with the directory of the sandbox's own `claw` in front. */
void sandbox_set_path(struct sandbox *sandbox, const char *path);

/* Copies those of our own variables that match, as for text_matches. */
void inherit_variables(cJSON *variables, const char *patterns);

/* The path of a file that names the agent's user and home, to mount in /etc. Caller frees. */
char *sandbox_account_file(const struct sandbox *sandbox, const char *passwd_or_group);
