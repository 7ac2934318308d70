/* Paths, as text. */
#pragma once

const char *path_base(const char *path); /* borrowed */
char *path_parent(const char *path);     /* caller frees */
char *path_expand(const char *path);     /* a leading ~; caller frees */
