/*
 * Hands each chat's messages to the intake, in order, and then acknowledges them. Slack repeats an
 * event only for minutes, so each new connection first reads the history of every allowed chat.
 * Meanwhile that chat's live messages wait.
 */
#pragma once

#include "base/text/json.h"

bool backlog_add(const cJSON *event, const char *envelope_id); /* false if it is of no use */
void backlog_catch_up(void);
