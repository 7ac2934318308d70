/*
 * A sandbox's name server, for programs that know no proxy. It asks nobody: a name leads to the
 * sandbox's own loopback, where the proxy listens. Descriptor 3 is the UDP socket.
 */
#include "base/process/loop.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "workspace/network_rules.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#define SOCKET 3
#define HEADER_BYTES 12
#define TYPE_A 1
#define NO_SUCH_NAME 3

static const char usage[] = "usage: sandbox-dns WORKSPACE [MODEL-HOST:PORT...]\n";

static const char *workspace;
static char **models;

/* NULL if there is no such name. Caller frees. */
static char *address_of(const char *name)
{
	autojson cJSON *rules = network_rules_read(workspace, models);
	bool allowed = false;
	json_each (rule, json_get(rules, "rules")) {
		char *address = json_is(rule, "host", name) ? network_forward_address(rule) : NULL;
		if (address)
			return address;
		allowed |= json_is(rule, "host", name) && json_true(rule, "allow");
	}
	char own[HOST_LENGTH_MAX + 1] = "";
	gethostname(own, sizeof own - 1);
	if (text_equal(name, text_lower(own)) || text_ends(name, ".localhost"))
		return xstrdup("127.0.0.1");
	bool may_exist = strchr(name, '.') && !text_ends(name, ".invalid");
	return allowed || may_exist ? xstrdup(NETWORK_WEB_ADDRESS) : NULL;
}

/* RFC 1035, section 4.1. Leaves `reply` empty if the query has no whole question. */
static void answer(const unsigned char *query, size_t length, struct buf *reply)
{
	autobuf struct buf name = {0};
	size_t at = HEADER_BYTES;
	for (; at < length && query[at] && at + query[at] < length; at += 1 + query[at])
		buf_printf(&name, "%s%.*s", name.length ? "." : "", query[at], query + at + 1);
	size_t end = at + 1 + 4; /* the name's last byte, then a type and a class */
	if (end > length || query[at] || !name.length)
		return;

	autofree char *address = address_of(text_lower(name.data));
	struct in_addr bytes;
	bool found = address && (query[at + 1] << 8 | query[at + 2]) == TYPE_A &&
	             inet_pton(AF_INET, address, &bytes) == 1;
	/* Its id, the flags of a final answer, one question, and at most one record. */
	const unsigned char header[HEADER_BYTES] = {
	    query[0], query[1], 0x85, 0x80 | (address ? 0 : NO_SUCH_NAME), 0, 1, 0, found};
	/* The question's name, A, IN, not to be cached, and four bytes to follow. */
	static const unsigned char record[] = {0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4};
	buf_add(reply, header, sizeof header);
	buf_add(reply, query + HEADER_BYTES, end - HEADER_BYTES);
	if (found) {
		buf_add(reply, record, sizeof record);
		buf_add(reply, &bytes, sizeof bytes);
	}
}

static void serve(void *context, short events)
{
	unsigned char query[512];
	struct sockaddr_storage client;
	socklen_t size = sizeof client;
	ssize_t length =
	    recvfrom(SOCKET, query, sizeof query, MSG_DONTWAIT, (struct sockaddr *)&client, &size);
	autobuf struct buf reply = {0};
	if (length > 0)
		answer(query, (size_t)length, &reply);
	if (reply.length)
		sendto(SOCKET, reply.data, reply.length, MSG_DONTWAIT, (struct sockaddr *)&client, size);
}

int main(int argc, char **argv)
{
	program_start(argv, usage);
	program_option(argc, argv, NULL);
	if (optind == argc || !text_is_name(workspace = argv[optind]))
		program_misuse("give the name of a workspace");
	models = argv + optind + 1;
	home_open("network");
	loop_watch(SOCKET, POLLIN, serve, NULL);
	loop_exit_with_stdin();
	return loop_run();
}
