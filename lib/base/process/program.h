/* What every claw program does first, and where claw is installed. */
#pragma once

#include "base/log.h"

#include <getopt.h>

/* `usage` is the text of --help, and starts with "usage: ". */
void program_start(char **argv, const char *usage);

void program_start_helper(char **argv, const char *usage); /* the same, but logs as "claw" */
void program_set_name(const char *command); /* usage errors then say "try 'COMMAND --help'" */

/*
 * getopt_long that also serves --help and --version, and exits 64 on a mistake. A long option whose
 * `val` is a letter or digit has that short form too. Options end at the first operand.
 */
int program_option(int argc, char **argv, const struct option options[]);
_Noreturn void program_misuse(const char *template, ...) PRINTF(1); /* a usage error: exits 64 */

/* Flushes stdout, and returns EX_OK. If any write to it failed, says why and returns EX_IOERR. */
int program_flush(void);

/* A path in the installed tree, such as "libexec/claw/drain". Caller frees. */
char *program_path(const char *template, ...) PRINTF(1);

/* Where the shell would find `name`, given this PATH, or NULL. Caller frees. */
char *program_find(const char *name, const char *path);
