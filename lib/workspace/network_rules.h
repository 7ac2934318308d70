/*
 * What a workspace may reach. state/workspaces/NAME/network/rules.json is {mode, rules}, and a rule
 * is {host, port, allow, addresses}. Port 0 means any, and a host *.NAME means all below NAME.
 *
 * Whoever owns a name decides where it leads. So a rule opens no address that is not public, except
 * its `addresses`: those that the name had when the owner allowed it.
 */
#pragma once

#include "base/text/buf.h"
#include "base/text/json.h"
#include "net/destination.h"

/* In a sandbox, names lead here. Ports 80 and 443 are the proxy's, for clients that know none. */
#define NETWORK_WEB_ADDRESS "127.0.0.2"

/* On 127.0.0.1, above the ports that Linux gives out by itself. */
#define NETWORK_PROXY_PORT 61080
#define NETWORK_GATEWAY_PORT (NETWORK_PROXY_PORT - 1)

/*
 * In the workspace's state: a locked file for each running sandbox, named for a process in it. It
 * holds the network_rules_version whose ports are open there.
 */
#define NETWORK_RUNNING "network/running"

/* Likewise: the models' addresses at the last start, as HOST:PORT with spaces between. */
#define NETWORK_MODELS "network/models"

/* Likewise: a file for each destination that the owner was asked about, named by its digest. */
#define NETWORK_ASKED "network/asked"

/*
 * If the file is broken, the first exits and the second returns NULL. `models` (HOST:PORT, or NULL)
 * are added as rules that have `model` set, and open any address, unless the owner denies it.
 * Caller frees.
 */
cJSON *network_rules_read(const char *workspace, char *const models[]);
cJSON *network_rules_try(const char *workspace, char *const models[]);
void network_rules_write(const char *workspace, const cJSON *rules); /* or exits */
char *network_rules_version(const char *workspace); /* of a fixed length; caller frees */

/* public, allowlist or host: the workspace's own, or else the setting. Borrowed. */
const char *network_mode(const cJSON *rules);

/* Whether the workspace has the host's own network. With broken rules it has not. */
bool network_is_hosts(const char *workspace);

/* The most specific rule that covers the host and port, or NULL. Borrowed. */
const cJSON *network_rule_for(const cJSON *rules, const char *host, int port);
struct destination network_rule_destination(const cJSON *rule);

/* Whether `address` needs a rule that names it: it is not public, or is next to this machine. */
bool network_is_private(const char *address);

/*
 * The address inside the sandbox at which a rule's port takes plain TCP, or NULL if it has no port
 * of its own there. Caller frees.
 */
char *network_forward_address(const cJSON *rule);
