/* What a platform provides to claw-send: single actions. claw-send orders and retries them. */
#pragma once

#include "net/http.h"
#include "store/record/record.h"

#define CAPTION_UNITS 1024

enum result_kind {
	RESULT_OK,
	RESULT_UNREACHABLE,  /* it surely did not arrive */
	RESULT_SERVER_ERROR, /* it arrived, and the platform failed */
	RESULT_UNCERTAIN,    /* it may have arrived */
	RESULT_RATE_LIMITED, /* try again after `wait` */
	RESULT_BAD_MARKUP,   /* try again with `plain` set */
	RESULT_MOVED,        /* the chat is now `id` */
	RESULT_REFUSED,      /* it can never succeed */
};

struct call_result {
	enum result_kind kind;
	const char *reason;
	const char *id; /* of the message that was posted */
	long long wait; /* also set with RESULT_OK, if that call used up a rate limit */
};

enum action_kind {
	ACTION_POST,    /* `part`, with `buttons` if any */
	ACTION_UPLOAD,  /* `file`: {path, name, type, size}, with the type found from its bytes */
	ACTION_TYPING,  /* shows that the agent is at work; if it cannot, any harmless call */
	ACTION_REACT,   /* marks message `target` as waiting its turn */
	ACTION_UNREACT, /* takes that mark away */
	ACTION_EDIT,    /* message `target` becomes `part`, with `buttons` or else none */
	ACTION_DELETE,  /* message `target` */
};

/* It and all that it points to are valid until `finished` is called. */
struct action {
	enum action_kind kind;
	const cJSON *record; /* the reply or the progress record, for its thread */
	const char *chat;    /* or NULL for the direct chat with `user` */
	const char *user;
	const char *reply_to; /* the message that this answers, or NULL */
	const cJSON *part, *buttons, *file;
	const char *target;
	bool plain;        /* text without markup, and a photo as a document */
	bool quiet;        /* it only shows progress, so it must not notify */
	const char *nonce; /* 16 hex digits, the same at each try of one part or preview */

	void (*finished)(struct action *action, const struct call_result *result);
	void *context;
};

struct channel {
	const char *name;
	void (*perform)(struct action *action); /* may finish it before returning */
	long long typing_lasts; /* how long ACTION_TYPING shows, or 0 if the platform has none */
	bool has_edits, has_buttons;
	bool has_captions;      /* ACTION_UPLOAD may have a `part` too, of up to CAPTION_UNITS */
	long long upload_limit; /* in bytes; 0 leaves it to the platform to refuse a file */
	bool posts_once;        /* the platform drops a repeated nonce, so a retry is always safe */
};

extern const struct channel *const channels[]; /* ends with NULL */
const struct channel *channel_named(const char *name);

/*
 * The result that an HTTP status implies. Its reason is borrowed from the response, or NULL.
 * `from_platform` is false if the body is not in the platform's format.
 */
struct call_result call_result_from_http(const struct http_response *response, bool from_platform);
