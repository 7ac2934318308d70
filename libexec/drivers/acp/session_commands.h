/*
 * What the protocol cannot do with sessions, through commands of the agent's that its manifest
 * names.
 */
#pragma once

#include "base/text/json.h"

/* Serves --import, --sessions and perhaps --delete. False for any other request. */
bool session_commands_serve(const cJSON *request);
