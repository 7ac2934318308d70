/* Who may speak to the agent, and in which workspace. Every channel asks here and nowhere else. */
#pragma once

#include "store/record/record.h"

#define WORKSPACE_MAIN "main"

enum role {
	ROLE_STRANGER,
	ROLE_GUEST,
	ROLE_OWNER, /* in a group too, though the workspace is then a shared one */
};

/* The decision about one record. */
struct grant {
	enum role role;
	char workspace[101];
	char refusal[301];  /* for a stranger: the reason, with the id to allow */
	bool undecided;     /* refused only because this process lacks settings that the receiver had */
	bool group;         /* the chat is a group */
	bool group_allowed; /* the settings allow that group, whether or not they allow the sender */
};

/* Reloads the settings if they have changed, decides, and logs a refusal. */
struct grant access_authorize(const cJSON *record);

/* A receiver calls this once as it starts. It warns if the channel has no owner. */
void access_open(const char *channel);

/*
 * A receiver calls this for each message, before it downloads or shows anything. It authorizes the
 * sender, and also handles the trigger in groups, pairing codes and the limits on guests.
 *
 * False if it must be dropped in silence. Otherwise it may have lost a leading trigger, such as
 * @Andy, or have become a notice to its sender, such as "Paired".
 */
bool access_admit(cJSON *record);

/* A group has a new id, and keeps its access and its workspace. False, with errno. */
bool access_follow_chat(const char *channel, const char *old_id, const char *new_id);

/* The first owner, who gets a record with no chat. Borrowed until the next call, or NULL. */
const char *access_owner(const char *channel);

/*
 * An enabled channel that has an owner: other than `avoided`, if there is a choice. Failing that,
 * one that only its receiver's variables set up. Borrowed, or NULL.
 */
const char *access_owner_channel(const char *avoided);

/* The owner's channel as a receiver last noted it, if the settings have since lost all channels. */
char *access_lost_channel(void); /* or NULL; caller frees */
void access_note_owner_channel(void);

char *access_pairing_advice(const char *channel); /* for one with no owner; caller frees */
