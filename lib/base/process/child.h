/* A child process in a group of its own, with its three streams served by the loop. */
#pragma once

#include "base/process/stream.h"

#include <sys/types.h>

#define CHILD_OUTPUT_MAX ((size_t)8 << 20)

struct child;

struct child_plan {
	char *const *argv;      /* argv[0] is looked up on the child's PATH */
	char *const *variables; /* "NAME=value" to add, "NAME" to remove */
	bool clean_environment; /* the child gets only `variables` */
	const char *directory;
	int keep_fd;        /* if not 0, stays open in the child as descriptor 3 */
	bool shares_output; /* writes to our stdout and stderr */
	bool outlives_us;   /* is not sent TERM when we die */
	long long grace;    /* between TERM and KILL; 0 means one second */

	/* Gets each line of stdout. If it is NULL, stdout is collected in the child's `output`. */
	void (*line)(void *context, const char *line, size_t length);
	/* Called after the last line. The child is freed when this returns. */
	void (*exited)(void *context, struct child *child);
	void *context;
};

struct child {
	pid_t pid;
	struct writer input;
	struct reader out;
	struct buf output; /* the child is ended if it passes CHILD_OUTPUT_MAX */
	struct buf errors; /* the end of its stderr */
	bool overflowed, timed_out, ending;
	int status; /* as the shell gives it: 128 + N after signal N */

	struct child_plan plan; /* the rest is private */
	struct reader err;
	long long time_limit;
	struct timer deadline, kill_timer;
	struct child *next;
};

struct child *child_start(const struct child_plan *plan);   /* NULL, with errno, if it cannot run */
void child_end(struct child *child);                        /* TERM to its group, then KILL */
void child_end_after(struct child *child, long long limit); /* and sets timed_out; 0 is no limit */
char *child_failure(const struct child *child);             /* why it failed; caller frees */
int child_status(int wait_status); /* turns waitpid's status into the shell's form */
