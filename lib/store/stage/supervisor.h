/* The process of `claw run`. It keeps state/supervisor locked while it runs, with its pid in it. */
#pragma once

#include <stdbool.h>

char *supervisor_path(void);        /* caller frees */
bool supervisor_tell_to_stop(void); /* false if there is none, or it cannot be signalled */
