#include "owner_setup.h"

#include "agent_setup.h"
#include "base/text/text.h"
#include "home_files.h"
#include "mcp_servers.h"
#include "owner_git.h"
#include "owner_settings.h"
#include "toolchains.h"

void owner_setup_lend(struct sandbox *sandbox, struct view *view)
{
	if (sandbox->shared)
		return;
	autojson cJSON *files = cJSON_CreateObject();
	owner_git_lend(sandbox, files);
	if (!text_in(sandbox->runtime, "podman docker container")) /* an image has its own programs */
		toolchains_lend(sandbox, view, files);
	home_files_install(sandbox, "tools", files);
	agent_setup_lend(sandbox, view);
	agent_setup_show_parents(sandbox, view);
	owner_settings_lend_rules(sandbox);
	mcp_servers_lend(sandbox, view);
}
