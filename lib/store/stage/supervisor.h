/* The process of `claw run`. It keeps state/supervisor locked while it runs, with its pid in it. */
#pragma once

#include <stdbool.h>

/* In claw's home. While it exists, a restart waits for the running work to end. */
#define RESTART_REQUEST "state/restart"

char *supervisor_path(void);        /* caller frees */
bool supervisor_tell_to_stop(void); /* false if there is none, or it cannot be signalled */
