/* The work of `claw mount`. Each function exits on a mistake. */
#pragma once

#include <stdbool.h>

char *mounts_resolve(const char *path); /* without ~ and links; caller frees */
void mounts_allow(const char *workspace, const char *path, bool writable); /* as --allow does */

void mounts_add(const char *workspace, const char *path, bool writable, bool allow);
void mounts_remove(const char *workspace, const char *path);
void mounts_list(const char *workspace, bool json);
