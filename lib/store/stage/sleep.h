/*
 * A supervised stage with nothing to do can sleep: it passes its descriptors to the supervisor, and
 * exits. When an event or its alarm makes one readable, the supervisor starts it again and passes
 * them back. Its lock stays held throughout, and it reads the events that came meanwhile.
 */
#pragma once

#include <stdbool.h>

/* All that is left of a sleeping stage. */
struct sleeper {
	struct {
		int lock, events, alarm;
	} fds;
	char *settings; /* its last good ones, as the file may be broken when it wakes */
};

/* The supervisor and the stage each have one end of a socket. The stage's is descriptor 3. */
bool sleeper_socket_open(int ends[2]);
bool sleeper_send(int socket, const struct sleeper *sleeper);
struct sleeper *sleeper_receive(int socket); /* NULL at once if none was sent */
void sleeper_free(struct sleeper *sleeper);  /* closes its descriptors */

/* The rest is for the stage. stage_start calls this first, if there is a supervisor. */
void sleep_resume(void);
bool sleep_was_resumed(void);

int sleep_lock_open(const char *path); /* lock_open, for the one lock that it keeps in its sleep */

/* It sleeps once its loop is idle, unless `may_sleep` finds something that it would forget. */
void sleep_when_idle(bool (*may_sleep)(void));
