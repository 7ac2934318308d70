/* monitoring.daily_turns, the cap on unattended turns. What it holds back waits in queue/deferred.
 */
#pragma once

#include "store/record/record.h"

#define DEFERRED_ID "deferred-"   /* starts the id of a deferred record */
#define DEFERRED_INJECT "inject-" /* starts the file name of a deferred prompt that has no task */

/* Counts an unattended turn against the cap, or returns false if today has none left for it. */
bool daily_cap_take_turn(const cJSON *record, const char *workspace);
long long daily_cap_spent(void);
char *daily_cap_notice(void); /* for the owner, or NULL if they were told today; caller frees */

bool daily_cap_defer(const cJSON *record); /* saves it in queue/deferred; false, with errno */
size_t daily_cap_deferred_count(void);

/* Gives `commit` the deferred records that today has room for, and removes those that it takes. */
void daily_cap_release(bool (*commit)(const cJSON *record));
