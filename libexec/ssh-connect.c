/*
 * ssh's ProxyCommand inside a sandbox: joins stdin and stdout to HOST PORT through the proxy. It
 * needs only libc, as it also runs in a container's image.
 */
#include "net/tunnel.h"
#include "workspace/network_rules.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sysexits.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 4) {
		fputs("usage: ssh-connect HOST PORT [PROXY-PORT]\n", stderr);
		return EX_USAGE;
	}
	long port = argv[3] ? strtol(argv[3], NULL, 10) : NETWORK_PROXY_PORT;
	struct sockaddr_in address = {
	    .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int proxy = socket(AF_INET, SOCK_STREAM, 0);
	signal(SIGPIPE, SIG_IGN);
	if (connect(proxy, (struct sockaddr *)&address, sizeof address) ||
	    dprintf(proxy,
	            strchr(argv[1], ':') ? "CONNECT [%s]:%s HTTP/1.1\r\n\r\n"
	                                 : "CONNECT %s:%s HTTP/1.1\r\n\r\n",
	            argv[1], argv[2]) < 0) {
		perror("claw: cannot reach the proxy");
		return EX_UNAVAILABLE;
	}

	/* A byte at a time, as what follows the head is for ssh. */
	char head[2048] = "";
	for (size_t n = 0; n < sizeof head - 1 && !strstr(head, "\r\n\r\n"); n++)
		if (read(proxy, head + n, 1) != 1)
			break;
	const char *reason = head + strlen("HTTP/1.1 200 ");
	if (strncmp(head, "HTTP/1.1 200 ", (size_t)(reason - head)) != 0) {
		fprintf(stderr, "%.*s\n", (int)strcspn(reason, "\r"), reason);
		return EX_UNAVAILABLE;
	}
	tunnel_run(STDIN_FILENO, STDOUT_FILENO, proxy);
	return EX_OK;
}
