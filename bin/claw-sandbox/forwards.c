#include "forwards.h"

#include "base/file/descriptor.h"
#include "base/platform/namespace.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "listeners.h"
#include "net/address.h"
#include "net/server.h"
#include "workspace/network_rules.h"

#include <unistd.h>

#define DNS_PORT 53

struct forward {
	char *address;
	int port;
	bool wanted;
	struct listener *listener;
	struct forward *next;
};

static struct forward *forwards;
static int network = -1, marker;
static const char *workspace;
static char *const *models, *const *variables;

/* Returns the socket, or -1 with errno. */
static int listen_inside(const char *address, int port, int type)
{
	struct sockaddr_storage local;
	address_for_socket(address, port, &local);
	if (!address_is_loopback(address) &&
	    !platform_network_add_address(network, (struct sockaddr *)&local))
		return -1;
	int fd = platform_network_socket(network, local.ss_family, type);
	if (!server_listen(fd, address, port))
		close_indirect(&fd);
	return fd;
}

/* Unless `to` says where each connection goes, the proxy reads that from the connection. */
static struct listener *open_port(const char *address, int port, const char *to)
{
	bool names = port == DNS_PORT && !to;
	int fd = listen_inside(address, port, names ? SOCK_DGRAM : SOCK_STREAM);
	if (fd < 0) {
		log_warn("cannot open port %d of %s in the sandbox of %s: %s", port, address, workspace,
		         strerror(errno));
		return NULL;
	}
	autostrings struct strings argv = {0};
	strings_take(&argv, program_path("libexec/claw/%s", names ? "sandbox-dns" : "proxy"));
	if (to)
		strings_add(&argv, "--to", to);
	strings_add(&argv, workspace);
	strings_add_all(&argv, (const char *const *)models);
	return listener_open(fd, argv.items, variables);
}

static void want(const char *address, int port, const char *to)
{
	struct forward *forward = forwards;
	while (forward && (forward->port != port || !text_equal(forward->address, address)))
		forward = forward->next;
	struct listener *listener = forward ? NULL : open_port(address, port, to);
	if (listener) {
		forward = xmalloc(sizeof *forward);
		*forward = (struct forward){xstrdup(address), port, .listener = listener, .next = forwards};
		forwards = forward;
	}
	if (forward)
		forward->wanted = true;
}

static void want_web(const char *address)
{
	want(address, 80, NULL);
	want(address, 443, NULL);
}

static void want_rule(const cJSON *rule)
{
	struct destination destination = network_rule_destination(rule);
	autofree char *address = network_forward_address(rule), *to = destination_text(&destination);
	if (!address)
		return;
	want(address, destination.port, to);
	if (!text_equal(address, "127.0.0.1") && !text_equal(address, destination.host))
		want_web(address); /* the name now leads here, whatever the port */
}

void forwards_update(void)
{
	if (network < 0)
		return;
	autofree char *version = network_rules_version(workspace);
	autojson cJSON *rules = network_rules_try(workspace, models); /* a broken file ends no turn */
	want_web(NETWORK_WEB_ADDRESS);
	json_each (rule, json_get(rules, "rules"))
		want_rule(rule);
	for (struct forward **link = &forwards, *forward; (forward = *link);) {
		if (forward->wanted) {
			forward->wanted = false;
			link = &forward->next;
			continue;
		}
		*link = forward->next;
		listener_close(forward->listener);
		free(forward->address);
		free(forward);
	}
	lseek(marker, 0, SEEK_SET);
	fd_write(marker, version, strlen(version));
}

void forwards_start(int namespace, int running_marker, const char *name,
                    char *const model_addresses[], char *const proxy_variables[])
{
	network = namespace;
	marker = running_marker;
	workspace = name;
	models = model_addresses;
	variables = proxy_variables;
	open_port("127.0.0.1", NETWORK_PROXY_PORT, NULL);
	open_port("127.0.0.1", DNS_PORT, NULL);
	forwards_update();
}
