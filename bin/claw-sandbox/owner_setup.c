#include "owner_setup.h"

#include "home_files.h"
#include "owner_git.h"

void owner_setup_lend(struct sandbox *sandbox, struct view *view)
{
	if (sandbox->shared)
		return;
	autojson cJSON *files = cJSON_CreateObject();
	owner_git_lend(sandbox, files);
	home_files_install(sandbox, "tools", files);
}
