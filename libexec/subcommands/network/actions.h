/* What `claw network` does. Each exits on a mistake. */
#pragma once

#include "base/text/buf.h"
#include "net/destination.h"

/* rules.c */
struct destination rules_parse_destination(const char *text); /* also takes *.NAME and a URL */
void rules_private_addresses(const char *host, struct strings *addresses);
void rules_allow(const char *workspace, const struct destination *destination,
                 const struct strings *private_addresses);
void rules_deny(const char *workspace, const struct destination *destination);
void rules_set_mode(const char *workspace, const char *mode);
void rules_list(const char *workspace, bool json);

/* ask.c: puts it to the owner, and follows the answer. Returns whether it is now allowed. */
bool ask_to_allow(const char *workspace, const struct destination *destination);

/* open.c: serves until it is stopped. */
int open_port(const char *workspace, const char *port, const char *local_port);
