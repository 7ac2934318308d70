/* state/usage/DATE.json, which holds the figures of one local day. */
#pragma once

#include "base/text/json.h"

/* Today's figures, locked for as long as they are in scope. */
struct ledger {
	int lock;
	char *path;
	cJSON *day;
};

#define autoledger __attribute__((cleanup(ledger_close)))
struct ledger ledger_open(void);
void ledger_save(const struct ledger *ledger);
void ledger_close(struct ledger *ledger);

cJSON *ledger_section(cJSON *parent, const char *key); /* an object, which is added if need be */

cJSON *ledger_days(long long days); /* the last so many, by date; caller frees */
