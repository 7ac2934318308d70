/* What a platform must provide so that claw-send can speak to it. Order and retries are not its
 * job. */
#pragma once

#include "net/http.h"
#include "store/record/record.h"

#define CAPTION_UNITS 1024

enum verdict {
	VERDICT_DONE,
	VERDICT_LATER,      /* the platform was out of reach, and surely did not take it */
	VERDICT_FAULT,      /* the platform answered with a fault of its own */
	VERDICT_UNSURE,     /* it may have arrived */
	VERDICT_WAIT,       /* a rate limit, for `wait` */
	VERDICT_BAD_MARKUP, /* it would go as plain text, or a photo would go as a document */
	VERDICT_MOVED,      /* the chat is now `id` */
	VERDICT_REFUSED,    /* it never will succeed */
};

struct outcome {
	enum verdict verdict;
	const char *reason;
	const char *id; /* of the message that was posted */
	long long wait; /* after VERDICT_DONE too, if the platform's budget is spent */
};

enum deed {
	DEED_POST,    /* `part`, with `buttons` if any */
	DEED_UPLOAD,  /* `file`: {path, name, type, size}, with the type found from its bytes */
	DEED_TYPE,    /* shows that the agent is at work */
	DEED_REACT,   /* marks message `target` as waiting its turn */
	DEED_UNREACT, /* takes that mark away */
	DEED_DRAFT,   /* shows `part` for a moment, and stores nothing */
	DEED_EDIT,    /* message `target` becomes `part` */
	DEED_DELETE,  /* message `target` */
};

/* It lasts, with all that it points to, until `finished` is called. */
struct action {
	enum deed deed;
	const cJSON *record; /* for its route */
	const char *chat;    /* or NULL for the direct chat with `user` */
	const char *user;
	const char *reply_to; /* the message that this answers, or NULL */
	const cJSON *part, *buttons, *file;
	const char *target;
	bool plain;        /* after VERDICT_BAD_MARKUP */
	bool quiet;        /* a preview: ring no phone */
	const char *nonce; /* 16 hex digits, the same at each try of one part or preview */

	void (*finished)(struct action *action, const struct outcome *outcome);
	void *context;
};

struct channel {
	const char *name;
	void (*perform)(struct action *action); /* may finish it before returning */
	long long typing_lasts;
	bool has_drafts, has_edits, has_buttons;
	bool has_captions;      /* DEED_UPLOAD may have a `part` too, of up to CAPTION_UNITS */
	long long upload_limit; /* in bytes; 0 leaves it to the platform to refuse a file */
	bool posts_once;        /* it knows a repeated nonce, so to try again is always safe */
};

extern const struct channel *const channels[]; /* ends with NULL */
const struct channel *channel_named(const char *name);

/*
 * What any HTTP response says before its body is read. The reason is borrowed from it, or NULL.
 * `genuine` is false if the body is not in the platform's form.
 */
struct outcome outcome_of(const struct http_response *response, bool genuine);
