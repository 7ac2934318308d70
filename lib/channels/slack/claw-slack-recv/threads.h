/* The threads in which claw has taken a message. They are kept in the cursor. */
#pragma once

#include <stdbool.h>

/* `thread` may be NULL. It is ours if its first message was addressed to the bot. */
bool thread_is_known(const char *chat, const char *thread);
bool thread_is_ours(const char *chat, const char *thread);

/* The position of its last message that the agent got, or 0. */
unsigned long long thread_seen(const char *chat, const char *thread);
void thread_note(const char *chat, const char *thread, bool ours, unsigned long long seen);

unsigned long long threads_oldest(const char *chat); /* its position, or ULLONG_MAX */
