/* A sandbox's way out. claw-sandbox starts it for a listener, which is descriptor 3. */
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "connect.h"
#include "forward.h"
#include "net/address.h"
#include "net/server.h"
#include "net/tunnel.h"
#include "net/upstream.h"
#include "policy.h"
#include "store/settings/settings.h"
#include "workspace/network_rules.h"
#include "workspace/rate_limit.h"
#include "workspace/workspace.h"

#include <sys/time.h>
#include <unistd.h>

#define LISTENER 3
#define REQUEST_TIMEOUT (10 * SECOND)
#define STALL_TIMEOUT HOUR

static const char usage[] = "usage: proxy [--to HOST:PORT] WORKSPACE [MODEL-HOST:PORT...]\n";

static const char *workspace;
static char **models;
static struct destination fixed; /* of every connection, if it has a port */

/* For the reads and writes that block. A tunnel keeps time for itself. */
static void limit_waits(int fd)
{
	struct timeval limit = {.tv_sec = STALL_TIMEOUT / SECOND};
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

/* Some clients show only the status line, and others only the body, so the reason is in both. */
static void refuse(int client, const struct request *request, int status, const char *template, ...)
    PRINTF(4);
static void refuse(int client, const struct request *request, int status, const char *template, ...)
{
	static const char tls_access_denied[] = {21, 3, 3, 0, 2, 2, 49};
	va_list values;
	va_start(values, template);
	autofree char *reason = vformat(template, values);
	va_end(values);
	log_info("workspace %s: %s", workspace, reason);
	autofree char *response = format("HTTP/1.1 %d claw: %s\r\nContent-Type: text/plain\r\n"
	                                 "Content-Length: %zu\r\nConnection: close\r\n\r\nclaw: %s\n",
	                                 status, reason, strlen("claw: \n") + strlen(reason), reason);
	if (request->kind == REQUEST_TLS && status == 403)
		fd_write(client, tls_access_denied, sizeof tls_access_denied);
	else if (request->kind == REQUEST_CONNECT || request->kind == REQUEST_HTTP)
		fd_write(client, response, strlen(response));
}

/* Once a day for a destination, and once for a burst. `claw network` has a limit of its own too. */
static void ask_owner(const char *destination)
{
	autofree char *asked = workspace_state(workspace, NETWORK_ASKED);
	autofree char *digest = text_digest("%s", destination);
	autofree char *marker = format("%s/%s", asked, digest);
	autofree char *program = program_path("libexec/claw/network");
	directory_prune(asked, (struct quota){.age = DAY});
	if (!file_exists(marker) && rate_limit_take(workspace, "refusals", 1, 1, 5 * MINUTE))
		child_start(&(struct child_plan){
		    .argv = (char *[]){program, (char *)workspace, "ask", (char *)destination, NULL},
		    .outlives_us = true});
}

/* Cloud libraries try it by themselves, and one press of a button would open its keys. */
static bool is_metadata_service(const char *host, enum verdict verdict)
{
	autostrings struct strings names = {0};
	strings_add(&names, host);
	if (verdict == VERDICT_PRIVATE) /* an unlisted name may not be looked up */
		address_resolve(host, &names);
	for (size_t i = 0; i < names.count; i++)
		if (address_in_range(names.items[i], "169.254.0.0/16") ||
		    text_in(names.items[i], "metadata.google.internal 100.100.100.200 168.63.129.16 "
		                            "192.0.0.192 fd00:ec2::254 fd20:ce::254"))
			return true;
	return false;
}

static void refuse_by_policy(int client, const struct request *request, enum verdict verdict)
{
	autofree char *destination = destination_text(&request->destination);
	refuse(client, request, 403, "%s %s. The owner can allow it with: claw network -w %s allow %s",
	       destination,
	       verdict == VERDICT_DENIED     ? "is denied"
	       : verdict == VERDICT_UNLISTED ? "is not on this workspace's list"
	                                     : "is not a public address",
	       workspace, destination);
	if (verdict != VERDICT_DENIED && !is_metadata_service(request->destination.host, verdict))
		ask_owner(destination);
}

static bool read_request(int client, struct request *request, struct buf *input)
{
	enum head_result result = HEAD_INCOMPLETE;
	long long deadline = clock_steady() + REQUEST_TIMEOUT, left;
	while (result == HEAD_INCOMPLETE && (left = deadline - clock_steady()) > 0 &&
	       poll(&(struct pollfd){.fd = client, .events = POLLIN}, 1, (int)left) > 0) {
		char bytes[16384];
		ssize_t length = read(client, bytes, sizeof bytes);
		if (length <= 0)
			return false;
		buf_add(input, bytes, (size_t)length);
		result = proxy_request_parse(request, input->data, input->length);
	}
	if (result == HEAD_TOO_LARGE)
		refuse(client, request, 431, "a request's head is limited to %d KiB and %d fields",
		       HEAD_BYTES_MAX >> 10, HEAD_FIELDS_MAX);
	else if (result == HEAD_MALFORMED)
		refuse(client, request, 400, "the proxy takes CONNECT HOST:PORT, or an http:// request");
	else if (result == HEAD_COMPLETE)
		buf_shift(input, request->head.length);
	return result == HEAD_COMPLETE;
}

/* As in an office where only the proxy can. A name with no dot is never a public one. */
static bool only_upstream_resolves(const char *host)
{
	autostrings struct strings found = {0};
	return strchr(host, '.') && address_resolve("a.root-servers.net", &found);
}

/* If the connection has no descriptor, the client has been told why. */
static struct connection open_connection(int client, const struct request *request)
{
	const struct destination *to = &request->destination;
	struct connection server = {.fd = -1};
	settings_refresh();
	autojson cJSON *rules = network_rules_read(workspace, models);
	autostrings struct strings addresses = {0};
	enum verdict verdict = policy_judge(rules, to, &addresses);
	const char *upstream = verdict == VERDICT_GRANTED
	                           ? NULL
	                           : upstream_for(to, &addresses, request->kind == REQUEST_HTTP);
	if (to->port == NETWORK_GATEWAY_PORT && text_equal(to->host, "127.0.0.1"))
		refuse(client, request, 403,
		       "the model's gateway is inside the sandbox; keep 127.0.0.1 in no_proxy");
	else if (verdict == VERDICT_UNRESOLVED && !(upstream && only_upstream_resolves(to->host)))
		refuse(client, request, 502, "cannot find the address of %s", to->host);
	else if (verdict > VERDICT_UNRESOLVED)
		refuse_by_policy(client, request, verdict);
	else if (upstream && (server = upstream_connect(upstream, request, &addresses)).fd < 0)
		refuse(client, request, 502, "for %s, the owner's proxy %s", to->host, server.failure);
	else if (!upstream && (server.fd = connect_any(&addresses, to->port)) < 0)
		refuse(client, request, 502, "cannot reach %s at port %d: %s", to->host, to->port,
		       strerror(errno));
	return server;
}

/* It has a process of its own, whose exit frees all. */
static void serve(int client)
{
	static const char established[] = "HTTP/1.1 200 Connection established\r\n\r\n";
	static struct request request;
	static struct connection server;
	static struct buf input;
	limit_waits(client);
	if (fixed.port)
		request = (struct request){.kind = REQUEST_TCP, .destination = fixed};
	else if (!read_request(client, &request, &input))
		return;
	if ((server = open_connection(client, &request)).fd < 0)
		return;
	limit_waits(server.fd);
	if (request.kind == REQUEST_HTTP) {
		const char *failure = forward_request(client, &request, &input, &server);
		if (failure)
			refuse(client, &request, 502, "for %s, %s", request.destination.host, failure);
		return;
	}
	if (request.kind == REQUEST_CONNECT)
		fd_write(client, established, strlen(established));
	fd_write(server.fd, input.data, input.length);
	fd_write(client, server.received.data, server.received.length);
	tunnel_run(client, client, server.fd);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {{"to", required_argument, NULL, 't'}, {0}};
	program_start(argv, usage);
	while (program_option(argc, argv, options) != -1)
		if (!destination_parse(&fixed, optarg) || !fixed.port)
			program_misuse("--to takes HOST:PORT");
	if (optind == argc || !text_is_name(workspace = argv[optind]))
		program_misuse("give the name of a workspace");
	models = argv + optind + 1;
	settings_open("network");
	server_start(LISTENER, serve);
	loop_exit_with_stdin();
	return loop_run();
}
