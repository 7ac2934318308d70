/* The process of `claw run`. Its lock says that it lives; the pid in the file is only its address.
 */
#pragma once

#include <stdbool.h>

char *supervisor_path(void);        /* caller frees */
bool supervisor_tell_to_stop(void); /* false if there is none, or it cannot be signalled */
