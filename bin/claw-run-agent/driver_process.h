/* A workspace's driver, kept between turns for as long as it still fits. */
#pragma once

#include "base/process/child.h"
#include "workspace/session.h"

#include <sys/queue.h>

struct warm {
	char *workspace;
	int lock; /* the workspace's */
	void (*heard)(void *context, const cJSON *event);
	void (*gone)(void *context, const char *complaint);
	void *context;

	struct child *driver;
	char *basis; /* all that it was started on; if that changes, so must it */
	char *signature;
	int presence;
	cJSON *route;       /* the last message, where anything that it volunteers goes */
	bool owner_listens; /* there, and can answer a question */
	LIST_HEAD(, approval) approvals;
	struct background *background; /* or NULL, if the agent has no work between turns */
	struct timer idle;
};

/* These take the lock for granted. */
bool warm_fits(const struct warm *warm, const struct session *session);
bool warm_start(struct warm *warm, const struct session *session); /* false, with errno */
void warm_rebase(struct warm *warm, const struct session *session);

bool warm_superseded(const struct warm *warm);     /* another agent has run there since */
void warm_tell(struct warm *warm, cJSON *request); /* takes it over */
void warm_rest(struct warm *warm);                 /* starts the idle time */
void warm_end(struct warm *warm);
void warm_free(struct warm *warm);
