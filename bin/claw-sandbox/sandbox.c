#include "sandbox.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "mounts.h"
#include "runtime_choice.h"
#include "store/settings/settings.h"
#include "workspace/beneath.h"
#include "workspace/conversation.h"
#include "workspace/workspace.h"

#include <unistd.h>

extern char **environ;

static const char profile[] =
    "# A login shell's /etc/profile drops what claw put on PATH.\nPATH=${CLAW_PATH:-$PATH}\n";

static void refuse_unsafe_sharing(const struct sandbox *sandbox)
{
	if (!sandbox_enabled())
		die(EX_CONFIG,
		    "others than the owner can write to the workspace %s, so it runs only in a sandbox, "
		    "and sandbox.runtime is none",
		    sandbox->workspace);
	if (!sandbox->git_only && !setting("models.guest_env"))
		die(EX_CONFIG,
		    "others than the owner can write to the workspace %s, so it does not get the owner's "
		    "login: put a key of its own, such as ANTHROPIC_API_KEY, in models.guest_env",
		    sandbox->workspace);
}

void sandbox_set_path(struct sandbox *sandbox, const char *path)
{
	autofree char *inside = program_path("share/claw/inside");
	autofree char *whole = mounts_wrap_git() ? format("%s:%s/guarded:%s", inside, inside, path)
	                                         : format("%s:%s", inside, path);
	json_set_string(sandbox->variables, "PATH", whole);
	json_set_string(sandbox->variables, "CLAW_PATH", whole);
}

void inherit_variables(cJSON *variables, const char *patterns)
{
	for (char **entry = environ; *entry; entry++) {
		autofree char *name = xstrndup(*entry, strcspn(*entry, "="));
		if (text_matches(name, patterns))
			json_set_string(variables, name, getenv(name));
	}
}

/* Only what the agent needs, since it passes them on to every command that it runs. */
static void choose_variables(struct sandbox *sandbox)
{
	cJSON *variables = sandbox->variables =
	    json_make(sandbox_enabled() ? "{USER: agent, LOGNAME: agent}" : "{}");
	const char *connectors = manifest_value(sandbox->manifest, "connectors_variable");
	inherit_variables(variables, "LANG LC_* TZ TERM COLORTERM SSL_CERT_FILE SSL_CERT_DIR "
	                             "NODE_EXTRA_CA_CERTS HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY "
	                             "http_proxy https_proxy all_proxy no_proxy");
	if (setting_text("timezone"))
		json_set_string(variables, "TZ", setting_text("timezone"));
	if (!sandbox_enabled())
		inherit_variables(variables, "USER LOGNAME SHELL TMPDIR");
	json_each (line, sandbox->shared ? NULL : json_get(sandbox->manifest, "variables"))
		inherit_variables(variables, line->valuestring);
	if (connectors && !provider_connectors_on())
		json_set_string(variables, connectors, "false");
	json_each (variable, setting("models.%s", sandbox->shared ? "guest_env" : "env"))
		json_set_string(variables, variable->string, variable->valuestring);

	/* These name the owner's directories. The agent's own are in its private home. */
	autostrings struct strings host_only = {0};
	manifests_words(DRIVER_MANIFESTS, "host_variables", &host_only);
	manifest_words(sandbox->manifest, "directory_variable", &host_only);
	for (size_t i = 0; i < host_only.count; i++)
		json_set_string(variables, host_only.items[i], NULL);
	sandbox_set_path(sandbox, owner_search_path());
	json_set_string(variables, "HOME", sandbox->home);
	json_set_string(variables, "CLAW_WORKSPACE", sandbox->workspace);
	json_set_string(variables, "CLAW_FILES", sandbox->directory);
	json_set_string(variables, "CLAW_PROJECT", sandbox->project.shown);
	json_set_string(variables, "CLAW_REQUESTS", sandbox->requests);
	autofree char *monitor = format("%ld", (long)getpid());
	json_set_string(variables, "CLAW_KEEPER", monitor);
}

static void enter(struct sandbox *sandbox)
{
	const struct project *project = &sandbox->project;
	sandbox->project = project_of(sandbox->workspace);
	sandbox->start = project->desk ? project->shown : sandbox->directory;
	const char *on_host = project->desk ? project->files : sandbox->directory;
	if (project->desk && !project->in_place && !file_exists(on_host))
		die(EX_CONFIG, "%s has no checkout yet; 'claw workspace add %s --project %s' makes it",
		    sandbox->workspace, sandbox->workspace, project->desk);
	if (chdir(on_host))
		die(EX_TEMPFAIL, "cannot enter %s: %s", on_host, strerror(errno));
}

void sandbox_prepare(struct sandbox *sandbox)
{
	if (!sandbox->provider)
		sandbox->provider = conversation_provider(sandbox->workspace);
	if (!sandbox->git_only)
		sandbox->manifest = manifest_find(DRIVER_MANIFESTS, sandbox->provider);
	sandbox->shared = workspace_is_shared(sandbox->workspace);
	if (sandbox->shared)
		refuse_unsafe_sharing(sandbox);
	runtime_choose(sandbox);
	sandbox->on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
	sandbox->directory = workspace_directory(sandbox->workspace);
	sandbox->home = workspace_state(sandbox->workspace, "home");
	sandbox->requests = workspace_state(sandbox->workspace, "requests");
	if (!workspace_make(sandbox->workspace) || !directory_make(sandbox->home) ||
	    !directory_make(sandbox->requests) || !beneath_make_directory(sandbox->requests, "new"))
		die(EX_TEMPFAIL, "cannot make the workspace %s: %s", sandbox->workspace, strerror(errno));
	if (!beneath_exists(sandbox->home, ".profile"))
		beneath_write(sandbox->home, ".profile", profile);
	enter(sandbox);
	if (sandbox->git_only)
		sandbox->variables = json_make("{PATH: %s}", owner_search_path());
	else
		choose_variables(sandbox);
}

char *sandbox_account_file(const struct sandbox *sandbox, const char *name)
{
	long user = getuid() ? (long)getuid() : AGENT_ID, group = getuid() ? (long)getgid() : AGENT_ID;
	autofree char *wanted = text_equal(name, "group")
	                            ? format("root:x:0:\nagent:x:%ld:\nnogroup:x:65534:\n", group)
	                            : format("root:x:0:0::/:/bin/sh\nagent:x:%ld:%ld::%s:/bin/sh\n"
	                                     "nobody:x:65534:65534::/:/bin/sh\n",
	                                     user, group, sandbox->home);
	char *path = workspace_state(sandbox->workspace, name);
	autobuf struct buf found = {0};
	file_read(path, &found, strlen(wanted));
	if (!text_equal(buf_text(&found), wanted) && !file_replace(path, wanted, FILE_UNSYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
	return path;
}
