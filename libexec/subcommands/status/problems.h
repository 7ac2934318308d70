/* Why work cannot move, as seen from outside the stages. Each adds its sentences to `problems`. */
#pragma once

#include "base/text/json.h"

#define STAGE_DOWN " is not running"

bool problems_with_disk(cJSON *problems);     /* false if nothing can be stored */
void problems_with_stages(cJSON *problems);   /* those that `claw run` starts, except receivers */
void problems_with_sandbox(cJSON *problems);  /* as its last start found */
void problems_with_projects(cJSON *problems); /* an /apply that was killed */
void problems_with_queues(cJSON *problems);   /* records that wait while they should be moving */
void problems_with_filters(cJSON *problems, long long seconds_up); /* of a pipeline */
