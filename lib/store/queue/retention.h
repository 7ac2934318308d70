/* Keeps the directories that only grow within their quotas. */
#pragma once

/* Call it for each finished record. About one call in 1,000 schedules a sweep. */
void retention_sweep_sometimes(const char *id);
