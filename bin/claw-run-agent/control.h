/* Handles commands, and answers to the agent's questions. Neither waits behind a turn. */
#pragma once

#include "outcome.h"

item_handler *control_handler(const cJSON *record, enum role role); /* NULL if it needs a turn */
