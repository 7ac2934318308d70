/* The Git repositories below projects_dir, which the owner can choose from a chat. */
#pragma once

#include "base/text/json.h"

/* Their paths, by the name that each workspace would have; latest used first. Caller frees. */
cJSON *repositories_find(void);
