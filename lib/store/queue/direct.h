/*
 * Whether a pipe leads directly to a claw program of this home, with no filter between. The reader
 * locks one byte of the pipe, which its writer can see. Only Linux allows that: elsewhere no pipe
 * is known to be direct.
 */
#pragma once

#include <stdbool.h>

void direct_announce(void); /* tells stdin's writer that it is directly connected to claw */
bool direct_output(void);   /* whether stdout's reader has announced itself, now or earlier */
