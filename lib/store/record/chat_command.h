/* Tells a chat command from text for the agent: /NAME, !SHELL, !!SHELL, !reset and "model ...". */
#pragma once

#include "store/record/record.h"

#define COMMAND_SHELL "!"
#define COMMAND_HIDDEN_SHELL "!!"

struct chat_command {
	char name[64];    /* in lower case, with no slash */
	const char *text; /* what follows the name; borrowed */
	bool slash;       /* it was typed as /NAME */
	bool for_agent;   /* as //NAME: it is the agent's, even if claw has one of that name */
	bool ambiguous;   /* it may be a sentence, as "model trains low" is */
};

/* Whether `text` has the form of a command. There may be no command of that name. */
bool chat_command_parse(const char *text, struct chat_command *command);

/* Likewise for a message, unless it is forwarded, a caption, unattended or marked as a prompt. */
bool chat_command_read(const cJSON *record, struct chat_command *command);
const char *chat_command_text(const cJSON *record); /* of one that is a command; borrowed */
