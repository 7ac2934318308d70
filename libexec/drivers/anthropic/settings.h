/* The settings that claw gives Claude Code, above those in its own files. */
#pragma once

#include "base/text/json.h"

cJSON *claude_settings(void); /* caller frees */
