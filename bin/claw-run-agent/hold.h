/*
 * Holds work while its agent refuses it, or gives it to a fallback. A held message keeps its place
 * in its queue and its lane, and the lane passes over it. driver/hold.h has the holds' files.
 */
#pragma once

#include "turn.h"

/* Marks a waiting message as held or not, and tells of a hold that is news. */
void hold_check(struct item *item, const char *workspace);

/* Checks every waiting message again, after a hold or a message's agent may have changed. */
void holds_review(void);
void holds_review_soon(void);

/* The holds that keep a waiting message, whose record it loads: an array, or NULL. Caller frees. */
cJSON *holds_keeping(struct item *item, const char *workspace);

/* If the owner writes to an agent that had no login or no credit, it is tried again. */
void hold_on_arrival(const cJSON *record, const struct grant *grant);

/* For what cannot wait: changes `options` to a fallback, if its agent is held and has one. */
void hold_fall_back(const cJSON *record, struct turn_options *options);

/*
 * For a claimed message that is about to run. It may change `options` to a fallback. If it returns
 * false, the item has been refused or is back in its lane.
 */
bool hold_admit(struct item *item, struct turn_options *options);

/* Whether a refused message can wait, or has a fallback. If not, it must fail. */
bool hold_can_retry(const struct item *item, const struct grant *grant);
