/* On macOS, Claude Code keeps its login in the Keychain. */
#pragma once

#include "base/text/json.h"

/* The item "Claude Code" + `suffix`, or NULL if there is none or no Keychain. Caller frees. */
char *keychain_read(const cJSON *loan, const char *suffix);
