/* Which agent answers a message, and with which model, effort and approvals. */
#pragma once

#include "access/access.h"

struct agent_choice {
	char *provider;        /* there may be no such driver: see agent_choice_mistake */
	char *model, *effort;  /* or NULL, for the agent's own default */
	const char *approvals; /* ask or never */
	bool isolated;         /* it runs in a fresh session, which is not saved */
};

#define autochoice __attribute__((cleanup(agent_choice_free)))
void agent_choice_free(struct agent_choice *choice);

/* By an owner's record, else its task, else its conversation, its workspace and the settings. */
struct agent_choice agent_choose(const cJSON *record, const struct grant *grant);

/* Moves it to `provider`, with `model`, or if that is NULL the conversation's for that provider. */
void agent_choose_other(struct agent_choice *choice, const cJSON *record, const struct grant *grant,
                        const char *provider, const char *model);

char *agent_choice_mistake(const struct agent_choice *choice); /* or NULL; caller frees */
