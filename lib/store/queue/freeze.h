/*
 * A backup must read all queues as they were at one instant. So a record enters or leaves a
 * directory by rename only under a shared lock on queue/, which the backup takes exclusively.
 */
#pragma once

#include <stdbool.h>

bool freeze_queues(void); /* until this process exits; false with errno */

/* These wait for a freeze to end, and keep the next one off. They nest. */
void freeze_prevent(void);
void freeze_allow(void);

bool rename_record(const char *from, const char *to); /* between those two; false with errno */
