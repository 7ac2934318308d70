#include "network.h"

#include "base/file/descriptor.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/platform/namespace.h"
#include "base/process/loop.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "forwards.h"
#include "keys.h"
#include "listeners.h"
#include "owners_proxy.h"
#include "runtime_choice.h"
#include "workspace/network_rules.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* Over this socket the runtime tells us of a process in the new network, and waits for a byte. */
static int handshake = -1;
static const char *workspace;
static struct strings models, owners_proxy;
static char *running_marker;

/* The owner's proxy becomes our proxy's upstream, so its password stays on the host. */
static void take_owners_proxy(struct sandbox *sandbox)
{
	if (!sandbox->no_login && !sandbox->offline)
		owners_proxy_check(sandbox->variables);
	owners_proxy_pass_on(sandbox->variables, &owners_proxy);
	proxy_variables_set(sandbox->variables, NULL, NULL);
}

static void lead_to_proxy(struct sandbox *sandbox, int port, const char *exemptions)
{
	autofree char *proxy = format("http://127.0.0.1:%d", port);
	proxy_variables_set(sandbox->variables, proxy, exemptions);
}

/* An owner who sets sandbox.network to get such a runtime going has not yet thought of guests. */
static void require_network_or_consent(const struct sandbox *sandbox)
{
	bool possible = platform_has_network_namespaces();
	if (possible && text_in(sandbox->runtime, "bwrap podman"))
		return;
	autojson cJSON *rules = network_rules_read(workspace, NULL);
	if (sandbox->shared ? !json_is(rules, "mode", "host") : sandbox->own_network)
		runtime_fail(sandbox,
		             "under %s, claw cannot keep %s from this machine and its network. %s, or "
		             "accept that with: claw network -w %s mode host",
		             sandbox->runtime, sandbox->shared ? "guests" : "the agent",
		             possible          ? "Use bubblewrap or Podman"
		             : sandbox->shared ? "Serve them from Linux"
		                               : "Use the runtime srt",
		             workspace);
}

void network_prepare(struct sandbox *sandbox)
{
	workspace = sandbox->workspace;
	if (text_equal(sandbox->runtime, "srt")) { /* whose ports are on the host's loopback */
		take_owners_proxy(sandbox);
		return;
	}
	sandbox->own_network = sandbox->offline ? sandbox_enabled() : !network_is_hosts(workspace);
	if (!sandbox->offline && sandbox_enabled())
		require_network_or_consent(sandbox);
	if (!sandbox->own_network)
		return;
	take_owners_proxy(sandbox);
	if (!sandbox->offline)
		lead_to_proxy(sandbox, NETWORK_PROXY_PORT,
		              "localhost,127.0.0.1,::1,0.0.0.0," NETWORK_WEB_ADDRESS);
}

void network_allow_model(const char *address)
{
	struct url url;
	if (!url_parse(&url, address) || !url.destination.port)
		return;
	/* Such an address is the gateway's, and says nothing about that port on the host. */
	if (text_equal(url.destination.host, "127.0.0.1") && listener_has_port(url.destination.port))
		return;
	autofree char *model = destination_text(&url.destination);
	strings_add_once(&models, model);
}

/* For `claw network list`. */
static void record_models(void)
{
	autofree char *path = workspace_state(workspace, NETWORK_MODELS), *before = file_text(path);
	autofree char *list = strings_join(&models, " ");
	if (!text_equal(before, list))
		file_replace(path, list, FILE_UNSYNCED);
}

static void allow_named_models(const struct sandbox *sandbox)
{
	json_each (variable, sandbox->variables)
		if (keys_are_sent_to(variable->string) || text_equal(variable->string, "OLLAMA_HOST"))
			network_allow_model(variable->valuestring);
	if (!sandbox->no_login)
		record_models();
}

int network_open_proxy(struct sandbox *sandbox)
{
	autostrings struct strings argv = {0};
	allow_named_models(sandbox);
	strings_take(&argv, program_path("libexec/claw/proxy"));
	strings_add(&argv, workspace);
	strings_add_all(&argv, (const char *const *)models.items);
	int port = listener_add(sandbox, NETWORK_PROXY_PORT, argv.items, owners_proxy.items, false);
	/* 127.0.0.1 is for the gateway. localhost goes through the proxy, to what is granted. */
	lead_to_proxy(sandbox, port, network_is_hosts(workspace) ? "localhost,127.0.0.1" : "127.0.0.1");
	json_set_string(sandbox->variables, "NODE_USE_ENV_PROXY", "1");
	return port;
}

static void add_file(struct launch *launch, const char *source, const char *target)
{
	if (launch->kind == LAUNCH_BWRAP) {
		strings_add(&launch->argv, "--ro-bind-try", source, target);
	} else {
		strings_add(&launch->argv, "--volume");
		strings_take(&launch->argv, format("%s:%s:ro", source, target));
	}
}

/* How names are found, and how ssh gets out. */
static void add_configuration(struct launch *launch)
{
	static const char *const files[][2] = {{"share/claw/network/hosts", "/etc/hosts"},
	                                       {"share/claw/network/resolv.conf", "/etc/resolv.conf"},
	                                       {"share/claw/network/ssh_config", "/etc/ssh/ssh_config"},
	                                       {"libexec/claw/ssh-connect", "/etc/ssh/connect"}};
	for (size_t i = 0; i < COUNT(files); i++) {
		autofree char *source = program_path("%s", files[i][0]);
		add_file(launch, source, files[i][1]);
	}
}

static void share_hosts_network(const struct sandbox *sandbox, struct launch *launch)
{
	if (launch->kind == LAUNCH_BWRAP) {
		add_file(launch, "/etc/hosts", "/etc/hosts");
		add_file(launch, "/etc/resolv.conf", "/etc/resolv.conf");
	} else if (text_in(sandbox->runtime, "podman docker")) {
		strings_add(&launch->argv, "--network", "host");
	}
}

void network_plan(const struct sandbox *sandbox, struct launch *launch)
{
	struct strings *argv = &launch->argv;
	int ends[2];
	if (!sandbox->own_network) {
		share_hosts_network(sandbox, launch);
		return;
	}
	if (launch->kind == LAUNCH_BWRAP)
		strings_add(argv, "--unshare-net");
	else
		strings_add(argv, "--network", "none");
	if (sandbox->offline)
		return;

	cJSON_Delete(network_rules_read(workspace, NULL)); /* says so now, if they are broken */
	add_configuration(launch);
	strings_add(argv, "--hostname", "localhost"); /* the machine's name would lead outside */
	allow_named_models(sandbox);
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

static void remove_marker(void)
{
	unlink(running_marker);
}

/* Tells `claw network open` where we are, and clears what killed sandboxes have left. */
static int mark_running(pid_t inside)
{
	autofree char *directory = workspace_state(workspace, NETWORK_RUNNING);
	autostrings struct strings others = {0};
	directory_list(directory, &others);
	for (size_t i = 0; i < others.count; i++) {
		autofree char *path = format("%s/%s", directory, others.items[i]);
		if (kill((pid_t)strtol(others.items[i], NULL, 10), 0) && !lock_held(path))
			unlink(path);
	}
	running_marker = format("%s/%ld", directory, (long)inside);
	atexit(remove_marker);
	lock_wait(running_marker);
	return open(running_marker, O_WRONLY | O_CLOEXEC);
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
	forwards_start(network, mark_running(inside), workspace, models.items, owners_proxy.items);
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
