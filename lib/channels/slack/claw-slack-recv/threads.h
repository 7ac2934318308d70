/* The threads in which claw has taken a message lately. They are kept in the cursor. */
#pragma once

#include "base/text/buf.h"

/* `thread` may be NULL. It is ours if its first message was addressed to the bot. */
bool thread_is_known(const char *chat, const char *thread);
bool thread_is_ours(const char *chat, const char *thread);
void thread_note(const char *chat, const char *thread, bool ours);

/* Adds the most recently used of a chat's threads that began before `position`. */
void threads_before(struct strings *threads, const char *chat, unsigned long long position);
