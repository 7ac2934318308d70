/* What Pi's extensions ask of the user, or tell them. Ours asks for permissions. */
#pragma once

#include "base/text/json.h"

void requests_serve(const cJSON *line);
