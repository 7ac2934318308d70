/*
 * state/usage/DATE.json has each source's turns, tokens and cost on that local day, and how much of
 * monitoring.daily_turns is spent. What the cap holds back waits in queue/deferred.
 */
#pragma once

#include "store/record/record.h"

#define DEFERRED_ID "deferred-"   /* starts the id of a deferred record */
#define DEFERRED_INJECT "inject-" /* starts the file name of a deferred prompt that has no task */

void usage_add_turn(const cJSON *record, const cJSON *usage);

/* Counts an unattended turn against the cap, or returns false if today has none left for it. */
bool usage_take_turn(const cJSON *record, const char *workspace);
long long usage_unattended_today(void);
char *usage_cap_notice(void); /* for the owner, or NULL if they were told today; caller frees */

bool usage_defer(const cJSON *record); /* saves it in queue/deferred; false, with errno */
size_t usage_deferred_count(void);

/* Gives `commit` the deferred records that today has room for, and removes those that it takes. */
void usage_release_deferred(bool (*commit)(const cJSON *record));

/* {date, source, turns, input, output, cost} for the last so many days. Caller frees. */
cJSON *usage_rows(long long days);
