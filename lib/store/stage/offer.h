/* An offer is a record that we have printed and nobody has taken yet. Private to the outbox. */
#pragma once

#include "store/record/record.h"

void offers_open(const char *stage);
const char *offer_keep(const cJSON *record); /* the spool to sync, borrowed; or NULL with errno */

/* What offer.c calls in outbox.c. */
void outbox_print(const char *line);
char *outbox_queue(const cJSON *record);      /* the next stage's; caller frees */
bool outbox_prints(const cJSON *record);      /* false if it goes straight to a queue */
bool outbox_needs_offer(const cJSON *record); /* false if printing it counts as delivery */
