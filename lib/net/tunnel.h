/* Passing bytes both ways as they come. It needs only libc, as it also runs inside containers. */
#pragma once

/*
 * Copies `input` to the socket `remote`, and `remote` to `output`, which may be `input`. It passes
 * on the end of either stream, and returns when both have ended, or after a long silence.
 */
void tunnel_run(int input, int output, int remote);
