/*
 * A conversation's plan, {id, text, approved}, in the workspace's state as plans/TOPIC. Until an
 * agent has written it, it has none of these. `topic` may be NULL.
 */
#pragma once

#include "base/text/json.h"

cJSON *open_plan_read(const char *workspace, const char *topic); /* or NULL; caller frees */

/* Replaces it, or with NULL removes it. Words no longer approve the old one. */
void open_plan_save(const char *workspace, const char *topic, const cJSON *plan);
