/* Takes the records on stdin over from their producers. Private to the inbox. */
#pragma once

#include "base/process/loop.h"
#include "store/record/record.h"

struct piped {
	const char *queue; /* by name, for what is set aside */
	bool takes_prompts;
	const char *(*spool)(void); /* ours, or NULL with errno */
	void (*records_begin)(void);
	void (*taken)(const char *path, cJSON *record); /* no path if it is not kept */
	void (*set_aside)(const char *what, const char *error);
	callback *ended;
};

void piped_open(const struct piped *piped);
void piped_close(void);
