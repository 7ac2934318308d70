/* What a stage passes to the supervisor as it goes to sleep, and gets back: see sleep.h. */
#pragma once

#include <stdbool.h>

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
