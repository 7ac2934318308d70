/*
 * If the owner replaces a mounted file during a turn, the agent writes to the old one. So each is
 * kept open, and when the sandbox ends, one that was written that late is copied to the workspace.
 */
#pragma once

void rescue_keep_open(const char *path);
void rescue_late_writes(const char *workspace);
