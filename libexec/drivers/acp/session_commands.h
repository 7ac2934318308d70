/* What the protocol cannot do with sessions is done by commands that the manifest names. */
#pragma once

#include "base/text/json.h"

/* Serves --import, --sessions and perhaps --delete. False for any other request. */
bool session_commands_serve(const cJSON *request);
