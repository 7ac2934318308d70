/* A drop is a file in the inject directory. This reads one once it is complete, and removes it. */
#pragma once

#include "store/record/record.h"

#define DROP_ASIDE ".taken-" /* a committed file is renamed to this and its fingerprint */

enum drop_state {
	DROP_DONE,     /* it is gone, or is not a file */
	DROP_READ,     /* commit its record, if it has one, and then call drop_remove */
	DROP_BUSY,     /* somebody has it open for writing */
	DROP_TOO_FRESH /* it may be open, and changed only just now */
};

/* The last that the directory watch reported of a file. */
enum drop_event {
	DROP_EVENT_NONE,
	DROP_EVENT_OPENED,
	DROP_EVENT_FINISHED,
};

struct drop {
	char *path;
	cJSON *record;
	char *fingerprint; /* tells this file, with this content, from any other */
	bool refused;      /* then the record is a notice */
};

enum drop_state drop_read(struct drop *drop, const char *path, enum drop_event event);
void drop_remove(const struct drop *drop);
void drop_free(struct drop *drop);
