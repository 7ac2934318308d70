/* The decision itself, which logs nothing and changes nothing. */
#pragma once

#include "access/access.h"

struct ruling {
	struct grant grant;
	bool group;
	bool group_listed; /* or the policy takes any group */
	char *refusal;     /* why, and what to allow */
	cJSON *news;       /* the chat's route, if it is not known yet */
};

#define autoruling __attribute__((cleanup(ruling_free)))
struct ruling judge(const cJSON *record);
void ruling_free(struct ruling *ruling);

/* Logs a refusal, or notes whose the chat is. */
void ruling_record(const struct ruling *ruling, const cJSON *record);

bool judge_policy_is(const char *channel, const char *policy, const char *value);
