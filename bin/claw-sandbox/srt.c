#include "srt.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/platform/namespace.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "listeners.h"
#include "network.h"
#include "proof.h"
#include "runtime_choice.h"
#include "store/settings/home.h"
#include "workspace/network_rules.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* srt lets all else be read. These are where people and their programs keep data. */
static const char private_places[] =
    "/Users /Volumes /home /root /mnt /media /srv /tmp /var/tmp /var/folders /run/user "
    "/opt/homebrew/var /usr/local/var";

static int ports[2];
static size_t port_count;
static char *directory; /* of this start: srt's settings, and the sandbox's TMPDIR */
static char sockets[] = "/tmp/claw-srt.XXXXXX"; /* srt's TMPDIR, as a socket's path must be short */

int srt_pass_port(int port)
{
	static const int relayed_from[] = {3128, 1080}; /* to its own loopback, on Linux */
	if (port_count == COUNT(ports))
		die(EX_SOFTWARE, "srt can pass only two ports");
	ports[port_count++] = port;
	return platform_has_network_namespaces() ? relayed_from[port_count - 1] : port;
}

/* Also clears what killed sandboxes have left. */
static void make_directory(const struct sandbox *sandbox)
{
	autofree char *all = workspace_state(sandbox->workspace, "srt");
	autostrings struct strings others = {0};
	directory_list(all, &others);
	for (size_t i = 0; i < others.count; i++) {
		autofree char *path = format("%s/%s", all, others.items[i]);
		pid_t pid = (pid_t)strtol(others.items[i], NULL, 10);
		if (pid == getpid() || kill(pid, 0))
			tree_remove(path);
	}
	directory = format("%s/%ld", all, (long)getpid());
	autofree char *scratch = format("%s/tmp", directory);
	if (!directory_make(scratch) || !mkdtemp(sockets))
		die(EX_TEMPFAIL, "cannot make the directories for srt: %s", strerror(errno));
}

/* Returns its path; caller frees. */
static char *write_file(const char *name, const char *text)
{
	char *path = format("%s/%s", directory, name);
	if (!file_create(path, text, strlen(text), FILE_UNSYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
	return path;
}

static void add_path(cJSON *rules, const char *list, const char *path)
{
	cJSON_AddItemToArray(json_get(rules, list), json_make("{path: %s, literal: true}", path));
}

static void deny_reading(cJSON *rules, const char *path)
{
	autofree char *real = realpath(path, NULL); /* on macOS, /tmp and /var are links */
	if (real)
		add_path(rules, "denyRead", real);
}

/*
 * Seatbelt would let the agent replace the place itself with a link, which the host would follow.
 * srt forbids that for each directory above a denied path. On Linux it is a mount point anyway.
 */
static void allow_writing(cJSON *rules, const char *path)
{
	autofree char *below = format("%s/.claw-pin", path);
	add_path(rules, "allowWrite", path);
	if (!platform_has_network_namespaces())
		add_path(rules, "denyWrite", below);
}

static bool lies_in_writable(const struct view *view, const char *path)
{
	autofree char *parent = path_parent(path);
	const struct view_entry *enclosing = view_enclosing(view, parent);
	return enclosing && enclosing->mode == VIEW_WRITE;
}

static cJSON *file_rules(const struct view *view)
{
	/* srt would let every sandbox write these, which the owner's own Claude Code uses. */
	cJSON *rules = json_make("{allowRead: [], denyRead: [], allowWrite: [], denyWrite: [%s, %s]}",
	                         "/tmp/claude", "/private/tmp/claude");
	autostrings struct strings private = {0};
	strings_split(&private, private_places, " ");
	strings_add(&private, owner_home(), home_directory());
	for (size_t i = 0; i < private.count; i++)
		deny_reading(rules, private.items[i]);
	for (size_t i = 0; i < view->count; i++) {
		const struct view_entry *entry = view->entries + i;
		const char *path = entry->source ? entry->source : entry->path;
		if (entry->source)
			deny_reading(rules, entry->path);
		add_path(rules, entry->mode == VIEW_HIDDEN ? "denyRead" : "allowRead", path);
		if (entry->mode == VIEW_WRITE)
			allow_writing(rules, path);
		else if (entry->mode != VIEW_LINK && lies_in_writable(view, path))
			add_path(rules, "denyWrite", path);
	}
	return rules;
}

static char *write_settings(const struct sandbox *sandbox, const struct view *view, bool loopback)
{
	cJSON *network = json_make("{allowedDomains: [], deniedDomains: [], allowLocalBinding: %p}",
	                           cJSON_CreateBool(loopback));
	if (port_count) {
		json_set_number(network, "httpProxyPort", ports[0]);
		json_set_number(network, "socksProxyPort", ports[port_count - 1]);
	}
	/* allowPty opens all of the owner's terminals, so only claw shell gets it. */
	autojson cJSON *settings = json_make("{network: %p, filesystem: %p, allowPty: %p}", network,
	                                     file_rules(view), cJSON_CreateBool(sandbox->on_terminal));
	autofree char *text = json_print(settings);
	return write_file("settings.json", text);
}

/* ssh takes its home from the system's list of users, which is the host's here. */
static void lead_ssh(struct sandbox *sandbox, struct view *view, int proxy)
{
	autofree char *helper = program_path("libexec/claw/ssh-connect");
	autofree char *config = format("ProxyCommand \"$CLAW_SSH_CONNECT\" %%h %%p %d\n"
	                               "IdentityFile \"${HOME}/.ssh/id_ed25519\"\n"
	                               "UserKnownHostsFile \"${HOME}/.ssh/known_hosts\"\n"
	                               "StrictHostKeyChecking accept-new\n",
	                               proxy);
	autofree char *path = write_file("ssh_config", config), *quoted = text_shell_word(path);
	autofree char *command = format("ssh -F %s", quoted);
	view_add(view, VIEW_READ, helper);
	view_add(view, VIEW_READ, path);
	json_set_string(sandbox->variables, "CLAW_SSH_CONNECT", helper);
	json_set_string(sandbox->variables, "GIT_SSH_COMMAND", command);
}

/* Opens a port on the host, and returns a shell line that proves that it is out of reach. */
static char *prove_network(void)
{
	return format("{ true </dev/tcp/127.0.0.1/%d; } 2>/dev/null && "
	              "refuse 'reaches the ports of this machine'\n",
	              listen_on_loopback(socket(AF_INET, SOCK_STREAM, 0), 0));
}

/* The variables are in a file, as srt would replace some of them, and itself obey others. */
static char *write_start_script(const struct sandbox *sandbox, const char *proof)
{
	autobuf struct buf script = {0};
	autofree char *start =
	    text_shell_word(sandbox->project.desk ? sandbox->project.files : sandbox->directory);
	buf_printf(&script, "%s\ncd %s || exit\n", proof, start);
	json_each (variable, sandbox->variables) {
		autofree char *assignment = format("%s=%s", variable->string, variable->valuestring);
		autofree char *word = text_shell_word(assignment);
		buf_printf(&script, "export %s\n", word);
	}
	buf_puts(&script,
	         "/bin/rmdir \"$TMPDIR\" 2>/dev/null && refuse 'lets a writable place be replaced'\n");
	/* Not by exec: srt exits with 0 for a command that TERM has ended. */
	buf_puts(&script, ": >\"$TMPDIR/.began\"\n\"$@\"\nexit\n");
	return write_file("start", script.data);
}

void srt_plan(struct sandbox *sandbox, struct view *view, struct launch *launch)
{
	make_directory(sandbox);
	autofree char *scratch = format("%s/tmp", directory);
	autofree char *link = home_path("srt/node_modules/@anthropic-ai/sandbox-runtime");
	autofree char *package = realpath(link, NULL); /* it runs a helper of its own inside */
	view_add(view, VIEW_WRITE, scratch);
	view_add(view, VIEW_READ, sockets);
	if (package)
		view_add(view, VIEW_READ, package);
	json_set_string(sandbox->variables, "TMPDIR", scratch);
	json_set_string(sandbox->variables, "CLAUDE_CODE_TMPDIR", scratch);
	if (!sandbox->offline)
		lead_ssh(sandbox, view, network_open_proxy(sandbox));

	bool loopback = !sandbox->offline && network_is_hosts(sandbox->workspace);
	autofree char *files = proof_plan(view), *network = loopback ? xstrdup("") : prove_network();
	autofree char *proof = format("%s%s", files, network);
	autofree char *script = write_start_script(sandbox, proof), *path = runtime_search_path();
	view_add(view, VIEW_READ, script);
	autofree char *settings = write_settings(sandbox, view, loopback);

	/* srt runs on the host, so its directory and its home must be none that the agent can write. */
	if (chdir(directory))
		die(EX_TEMPFAIL, "cannot enter %s: %s", directory, strerror(errno));
	launch->kind = LAUNCH_SRT;
	launch->variables = json_make("{PATH: %s, HOME: %s, TMPDIR: %s}", path, directory, sockets);
	strings_add(&launch->argv, sandbox->runtime_path, "--settings", settings, "--", "/usr/bin/env",
	            "-i", "/bin/bash", "--norc", script);
	strings_add_all(&launch->argv, (const char *const *)sandbox->command.items);
}

char *srt_finish(int status)
{
	autofree char *marker = format("%s/tmp/.began", directory);
	bool began = file_exists(marker);
	tree_remove(directory);
	tree_remove(sockets);
	if (began || !status || status > 128)
		return NULL;
	return xstrdup("it needs Node 22.12 or later, and on Linux bubblewrap, socat and ripgrep");
}
