/* What a platform must provide so that claw-send can speak to it. Order and retries are not its
 * job. */
#pragma once

#include "net/http.h"
#include "store/record/record.h"

#define CAPTION_UNITS 1024

enum result_kind {
	RESULT_OK,
	RESULT_UNREACHABLE,  /* the platform was out of reach, and surely did not take it */
	RESULT_SERVER_ERROR, /* the platform answered with a fault of its own */
	RESULT_UNCERTAIN,    /* it may have arrived */
	RESULT_RATE_LIMITED, /* a rate limit, for `wait` */
	RESULT_BAD_MARKUP,   /* it would go as plain text, or a photo would go as a document */
	RESULT_MOVED,        /* the chat is now `id` */
	RESULT_REFUSED,      /* it never will succeed */
};

struct call_result {
	enum result_kind kind;
	const char *reason;
	const char *id; /* of the message that was posted */
	long long wait; /* after RESULT_OK too, if the platform's budget is spent */
};

enum action_kind {
	ACTION_POST,    /* `part`, with `buttons` if any */
	ACTION_UPLOAD,  /* `file`: {path, name, type, size}, with the type found from its bytes */
	ACTION_TYPING,  /* shows that the agent is at work */
	ACTION_REACT,   /* marks message `target` as waiting its turn */
	ACTION_UNREACT, /* takes that mark away */
	ACTION_DRAFT,   /* shows `part` for a moment, and stores nothing */
	ACTION_EDIT,    /* message `target` becomes `part` */
	ACTION_DELETE,  /* message `target` */
};

/* It lasts, with all that it points to, until `finished` is called. */
struct action {
	enum action_kind kind;
	const cJSON *record; /* for its route */
	const char *chat;    /* or NULL for the direct chat with `user` */
	const char *user;
	const char *reply_to; /* the message that this answers, or NULL */
	const cJSON *part, *buttons, *file;
	const char *target;
	bool plain;        /* after RESULT_BAD_MARKUP */
	bool quiet;        /* a preview: ring no phone */
	const char *nonce; /* 16 hex digits, the same at each try of one part or preview */

	void (*finished)(struct action *action, const struct call_result *result);
	void *context;
};

struct channel {
	const char *name;
	void (*perform)(struct action *action); /* may finish it before returning */
	long long typing_lasts;
	bool has_drafts, has_edits, has_buttons;
	bool has_captions;      /* ACTION_UPLOAD may have a `part` too, of up to CAPTION_UNITS */
	long long upload_limit; /* in bytes; 0 leaves it to the platform to refuse a file */
	bool posts_once;        /* it knows a repeated nonce, so to try again is always safe */
};

extern const struct channel *const channels[]; /* ends with NULL */
const struct channel *channel_named(const char *name);

/*
 * What any HTTP response says before its body is read. The reason is borrowed from it, or NULL.
 * `genuine` is false if the body is not in the platform's form.
 */
struct call_result call_result_from_http(const struct http_response *response, bool genuine);
