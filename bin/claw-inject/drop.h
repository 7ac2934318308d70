/* One file in the inject directory, from the first look at it to its removal. */
#pragma once

#include "store/record/record.h"

#define DROP_ASIDE ".taken-"

enum drop_state {
	DROP_DONE,     /* nothing more to do: it is gone, or none of ours */
	DROP_READ,     /* commit its record, if it has one, and then call drop_remove */
	DROP_WRITTEN,  /* somebody has it open for writing */
	DROP_TOO_FRESH /* the system cannot tell, and it has not been still for long enough */
};

/* What the directory's events have said of a file. */
enum hearsay {
	HEARD_NOTHING,
	HEARD_OPENED,
	HEARD_FINISHED,
};

struct drop {
	char *path;
	cJSON *record;
	char *print;  /* tells this file, with this content, from any other */
	bool refused; /* then the record is a notice */
};

enum drop_state drop_read(struct drop *drop, const char *path, enum hearsay heard);
void drop_remove(const struct drop *drop);
void drop_free(struct drop *drop);
