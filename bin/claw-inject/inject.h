/* claw-inject: files, or stdin, become the owner's prompts. Each returns the exit status. */
#pragma once

#include <stdbool.h>

int inject_directory(bool once);
int inject_stdin(void);
