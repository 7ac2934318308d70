/* The work of claw-jsonl-extract(1). */
#pragma once

enum extract {
	EXTRACT_FINAL,
	EXTRACT_ALL = 'a',
	EXTRACT_SESSION = 's',
	EXTRACT_USAGE = 'u',
	EXTRACT_EVENTS = 'e',
};

int extract_run(int fd, enum extract what); /* the exit status */
