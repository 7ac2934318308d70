/*
 * A client's connection, paired with one to the model's server. Each request's head is checked and
 * rewritten. Bodies and answers pass unread as they come, and when one side closes so does the
 * other.
 */
#pragma once

#include "base/text/json.h"

void connection_open(int client, const cJSON *routes); /* takes the descriptor over */
