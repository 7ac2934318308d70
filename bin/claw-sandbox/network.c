#include "network.h"

#include "base/file/descriptor.h"
#include "base/log.h"
#include "base/platform/namespace.h"
#include "base/process/loop.h"
#include "base/text/text.h"
#include "listeners.h"
#include "store/settings/settings.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* Over this socket the runtime tells us of a process in the new network, and waits for a byte. */
static int handshake = -1;
static struct strings models;

void network_prepare(struct sandbox *sandbox)
{
	sandbox->own_network =
	    sandbox_enabled() &&
	    (sandbox->offline || !text_equal(setting_text("sandbox.network"), "host"));
	if (sandbox->own_network && !sandbox->offline &&
	    !(platform_has_network_namespaces() && text_in(sandbox->runtime, "bwrap podman")))
		die(EX_CONFIG,
		    "under %s, claw cannot keep the agent from this machine and its network. Use another "
		    "runtime, or accept that with: claw config set sandbox.network host",
		    sandbox->runtime);
}

void network_allow_model(const char *url)
{
	strings_add(&models, url);
}

void network_plan(const struct sandbox *sandbox, struct launch *launch)
{
	struct strings *argv = &launch->argv;
	int ends[2];
	if (launch->kind == LAUNCH_BWRAP && sandbox->own_network)
		strings_add(argv, "--unshare-net");
	else if (launch->kind == LAUNCH_CONTAINER && sandbox->own_network)
		strings_add(argv, "--network", "none");
	else if (text_in(sandbox->runtime, "podman docker"))
		strings_add(argv, "--network", "host");
	if (!sandbox->own_network || sandbox->offline)
		return;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		die(EX_OSERR, "cannot make a socket: %s", strerror(errno));
	handshake = ends[0];
	fcntl(handshake, F_SETFD, FD_CLOEXEC);
	if (launch->kind == LAUNCH_BWRAP) {
		strings_add(argv, "--info-fd");
		strings_take(argv, format("%d", ends[1]));
		strings_add(argv, "--block-fd");
		strings_take(argv, format("%d", dup(ends[1])));
	} else {
		platform_track_senders(handshake);
		fcntl(ends[1], F_SETFD, FD_CLOEXEC);
		launch->descriptor_3 = ends[1];
		strings_add(argv, "--preserve-fds", "1");
	}
}

/* bwrap writes a JSON object in several pieces. Returns 0 until it is whole. */
static pid_t read_bwrap_child(void)
{
	static struct buf said;
	fd_read(handshake, &said, PIPE_BUF);
	autojson cJSON *info = json_parse(buf_text(&said), said.length, NULL);
	return (pid_t)json_integer(info, "child-pid");
}

static void on_handshake(void *context, short events)
{
	const struct launch *launch = context;
	pid_t inside =
	    launch->kind == LAUNCH_BWRAP ? read_bwrap_child() : platform_read_sender(handshake);
	if (!inside)
		return;
	loop_forget(handshake);
	int network = platform_network_open(inside);
	if (network < 0 && (errno == ENOENT || errno == ESRCH))
		return; /* the runtime has failed, and says why */
	if (network < 0)
		die(EX_CONFIG, "cannot reach the sandbox's network: %s", strerror(errno));
	listeners_start(network);
	fd_write(handshake, "\n", 1);
}

void network_start(const struct sandbox *sandbox, const struct launch *launch)
{
	if (!sandbox->own_network)
		listeners_start(-1);
	if (handshake < 0)
		return;
	fd_set_nonblocking(handshake);
	loop_watch(handshake, POLLIN, on_handshake, (void *)launch);
}
