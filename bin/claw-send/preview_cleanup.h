/*
 * Previews, and marks on waiting messages, that must be deleted. Each has a file in state/previews
 * that its sender keeps locked, so that the next one can delete what a dead one left.
 */
#pragma once

#include "store/record/record.h"

struct litter;

struct litter *litter_note(const cJSON *route, const char *message_id);
const char *litter_id(const struct litter *litter);
void litter_clear(struct litter *litter); /* once the chat's replies have gone; takes it over */

void litter_inherit(void);
bool litter_due(void); /* some is about to be deleted */
