/* Joins a port on the host's loopback to one inside whichever sandbox of the workspace has it. */
#include "actions.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/platform/namespace.h"
#include "net/address.h"
#include "net/server.h"
#include "net/tunnel.h"
#include "workspace/network_rules.h"
#include "workspace/workspace.h"

#include <stdio.h>

static const char *workspace;
static int port;

static int connect_inside(pid_t process)
{
	static const char *const loopbacks[] = {"127.0.0.1", "::1"};
	autoclose int network = platform_network_open(process);
	for (size_t i = 0; network >= 0 && i < COUNT(loopbacks); i++) {
		struct sockaddr_storage address;
		socklen_t length = address_for_socket(loopbacks[i], port, &address);
		int fd = platform_network_socket(network, address.ss_family, SOCK_STREAM);
		if (fd >= 0 && connect(fd, (struct sockaddr *)&address, length) == 0)
			return fd;
		close_indirect(&fd);
	}
	return -1;
}

static void serve(int client)
{
	autofree char *running = workspace_state(workspace, NETWORK_RUNNING);
	autostrings struct strings processes = {0};
	directory_list(running, &processes);
	int server = -1;
	for (size_t i = 0; i < processes.count && server < 0; i++) {
		autofree char *path = format("%s/%s", running, processes.items[i]);
		if (lock_held(path))
			server = connect_inside((pid_t)strtol(processes.items[i], NULL, 10));
	}
	if (server < 0)
		log_warn("nothing in the workspace %s listens on port %d", workspace, port);
	else
		tunnel_run(client, client, server);
}

static int parse_port(const char *text)
{
	struct destination parsed;
	autofree char *whole = format("localhost:%s", text);
	if (!destination_parse(&parsed, whole) || !parsed.port)
		die(EX_USAGE, "a port is a number from 1 to 65535");
	return parsed.port;
}

int open_port(const char *name, const char *inner_port, const char *local_port)
{
	workspace = name;
	port = parse_port(inner_port);
	int local = parse_port(local_port);
	if (network_is_hosts(workspace))
		die(EX_CONFIG, "the workspace has the host's network, so its servers are in reach already");
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	if (!server_listen(listener, "127.0.0.1", local))
		die(EX_UNAVAILABLE, "cannot listen on port %d: %s; give another after it, as in open %d %d",
		    local, strerror(errno), port, 18000 + port % 1000);
	printf("http://localhost:%d leads to port %d in the workspace %s, until Ctrl-C.\n", local, port,
	       workspace);
	fflush(stdout);
	server_start(listener, serve);
	return loop_run();
}
