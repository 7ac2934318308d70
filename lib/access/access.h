/* Who may speak to the agent, and in which workspace. Every channel asks here and nowhere else. */
#pragma once

#include "store/record/record.h"

#define WORKSPACE_MAIN "main"

enum role {
	ROLE_STRANGER,
	ROLE_GUEST,
	ROLE_OWNER, /* in a group too, though the workspace is then a shared one */
};

struct grant {
	enum role role;
	char workspace[101];
	char refusal[301]; /* why a stranger is one, and what to allow */
	bool undecided;    /* refused only because this process lacks settings that the receiver had */
};

/* From the route and the settings alone. A refusal is logged, with the id to allow. */
struct grant access_judge(const cJSON *record);

/* A receiver calls this once as it starts. It warns if the channel has no owner. */
void access_open(const char *channel);

enum admission {
	ADMISSION_REFUSED,  /* drop it, and send nothing */
	ADMISSION_ADMITTED, /* a leading @Andy has been stripped */
	ADMISSION_NOTICE,   /* it is now a `kind: notice` (paired, or too fast): commit it as it is */
};

/*
 * A receiver's one question about each message, before it downloads or shows anything. Besides
 * access_judge it applies the trigger in groups, pairing codes and the limits on guests' messages.
 */
enum admission access_admit(cJSON *record);

/* A group has a new id, and keeps its access and its workspace. False, with errno. */
bool access_follow_chat(const char *channel, const char *old_id, const char *new_id);

/* The id that a record with no chat goes to, borrowed until the next call, or NULL. */
const char *access_owner(const char *channel);

/*
 * A channel that has an owner and is enabled, here or else by its receiver's variables. Not
 * `avoided` if there is a choice. Borrowed, or NULL.
 */
const char *access_owner_channel(const char *avoided);

char *access_no_owner(const char *channel); /* says how to get one; caller frees */
