/* In which role and workspace a message runs, and whether it still may when its turn comes. */
#pragma once

#include "turn.h"

/* A person's message goes by its sender. Unattended work runs as the owner, where its task says. */
struct grant authorize(const cJSON *record);

/*
 * Checks a claimed message that has waited in this workspace's lane. If it may run now, fills in
 * `options`. If not, returns false, and the item has been refused, moved, held back or dropped.
 */
bool admit_turn(struct item *item, const char *workspace, struct turn_options *options);
