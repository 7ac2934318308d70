/* Where an agent runs. claw-sandbox(1) and the security guide say what it may see. */
#pragma once

#include "base/text/buf.h"
#include "workspace/workspace.h"

#define AGENT_ID 1000 /* the uid and gid that root's agent gets */

struct sandbox {
	const char *workspace, *provider, *runtime;
	const cJSON *manifest; /* the provider's, or NULL */
	char *runtime_path;    /* NULL under none */
	bool shared;           /* someone other than an owner can write to the workspace */
	bool on_terminal;
	char *directory, *home, *requests; /* each has the same path inside */
	struct strings command, variables;
};

/* Chooses the runtime and makes the workspace's directories, or exits with the reason. */
void sandbox_prepare(struct sandbox *sandbox);

/* The path of a file that names the agent's user and home, to mount in /etc. Caller frees. */
char *sandbox_account_file(const struct sandbox *sandbox, const char *passwd_or_group);
