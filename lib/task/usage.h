/*
 * state/usage/DATE.json has each source's turns, tokens and cost on that local day, and how much of
 * monitoring.daily_turns is spent. What the cap holds back waits in queue/deferred.
 */
#pragma once

#include "store/record/record.h"

#define DEFERRED_ID "deferred-"
#define DEFERRED_INJECT "inject-" /* starts the name of its file */

void spending_log(const cJSON *record, const cJSON *usage);

/* Counts the turn, or returns false if the day has none left for it. */
bool spending_admit(const cJSON *record, const char *workspace);

bool usage_defer(const cJSON *record); /* saves it in queue/deferred; false, with errno */
char *usage_cap_notice(void); /* for the owner, or NULL if they were told today; caller frees */

/* Offers the held records that today has room for. Those that `take` commits are removed. */
void spending_release(bool (*take)(const cJSON *record));

size_t spending_deferred(void);
long long spending_spent(void); /* today */

/* {date, source, turns, input, output, cost} for the last so many days. Caller frees. */
cJSON *spending_rows(long long days);
