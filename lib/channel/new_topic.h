/* What each platform's new-topic program does before and after its call. */
#pragma once

#include "base/text/json.h"

/* Opens the settings, and returns the record on stdin. The title is then argv[optind]. */
cJSON *new_topic_start(int argc, char **argv);

void new_topic_finish(cJSON *record); /* prints and frees it, and ends the loop */
