/* Decides whether a workspace may reach a destination, and at which addresses. */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"
#include "net/destination.h"

enum verdict {
	VERDICT_PUBLIC,     /* go ahead, through any upstream proxy */
	VERDICT_GRANTED,    /* go ahead, to a private address that the owner has allowed */
	VERDICT_UNRESOLVED, /* nothing forbids the name, but it has no address */
	VERDICT_DENIED,     /* by the owner's rule; this and the rest are refusals */
	VERDICT_UNLISTED,   /* under allowlist */
	VERDICT_PRIVATE,
};

/*
 * Resolves the name once, if it may be resolved at all. `addresses` gets those that passed, which
 * alone may be dialled.
 */
enum verdict policy_judge(const cJSON *rules, const struct destination *destination,
                          struct strings *addresses);
