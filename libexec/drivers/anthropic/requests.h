/* What Claude Code asks of the driver: permissions, questions, and its hooks' answers. */
#pragma once

#include "base/text/json.h"

cJSON *requests_hooks(void);            /* to register as it starts; caller frees */
void requests_set_planning(bool is_on); /* whether it is in its own plan mode */
void requests_serve(const cJSON *line);
