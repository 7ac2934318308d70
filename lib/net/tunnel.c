#include "net/tunnel.h"

#include "base/process/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

#define SILENCE_MAX HOUR
#define HALF_CLOSED_SILENCE_MAX (5 * MINUTE)

struct flow {
	int from, to;
	bool ended;
	size_t length, written;
	char *bytes;
};

static char buffers[2][128 << 10];

static struct pollfd awaited(const struct flow *flow)
{
	if (flow->written < flow->length)
		return (struct pollfd){.fd = flow->to, .events = POLLOUT};
	return (struct pollfd){.fd = flow->ended ? -1 : flow->from, .events = POLLIN};
}

/* Returns false if the tunnel has broken. */
static bool advance(struct flow *flow)
{
	if (flow->written == flow->length) {
		ssize_t length = read(flow->from, flow->bytes, sizeof *buffers);
		if (length < 0 && errno == EAGAIN)
			return true;
		if (length < 0) { /* a reset goes on as one, or a stream cut short would pass for whole */
			setsockopt(flow->to, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
			           sizeof(struct linger));
			return false;
		}
		flow->length = (size_t)length;
		flow->written = 0;
		flow->ended = !length;
	}
	if (flow->ended) {
		if (shutdown(flow->to, SHUT_WR) && errno == ENOTSOCK)
			close(flow->to);
		return true;
	}
	ssize_t written = write(flow->to, flow->bytes + flow->written, flow->length - flow->written);
	if (written >= 0)
		flow->written += (size_t)written;
	else if (errno != EAGAIN) /* its reader has gone, but may have answered first */
		*flow = (struct flow){.ended = true};
	return true;
}

void tunnel_run(int input, int output, int remote)
{
	struct flow flows[] = {{.from = input, .to = remote, .bytes = buffers[0]},
	                       {.from = remote, .to = output, .bytes = buffers[1]}};
	for (int i = 0; i < 2; i++) {
		fcntl(flows[i].to, F_SETFL, O_NONBLOCK);
		setsockopt(flows[i].to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	}
	while (!flows[0].ended || !flows[1].ended) {
		struct pollfd ready[] = {awaited(flows), awaited(flows + 1)};
		if (!poll(ready, 2,
		          flows[0].ended || flows[1].ended ? HALF_CLOSED_SILENCE_MAX : SILENCE_MAX))
			return;
		for (int i = 0; i < 2; i++)
			if (ready[i].revents && !advance(flows + i))
				return;
	}
}
