/*
 * Deletes posted previews, and reactions on waiting messages. Each has a file in state/previews
 * that its sender keeps locked, so that the next sender can delete what a crashed one left.
 */
#pragma once

#include "store/record/record.h"

struct cleanup;

struct cleanup *cleanup_register(const cJSON *route, const char *message_id);
const char *cleanup_message_id(const struct cleanup *cleanup);
void cleanup_start(struct cleanup *cleanup); /* waits for the chat's replies; frees `cleanup` */

void cleanups_inherit(void);
bool cleanups_pending(void);  /* some have been started, but not tried yet */
bool cleanups_all_done(void); /* none is left, started or not */
