#include "workspace/project.h"

#include "base/file/file.h"
#include "workspace/workspace.h"

struct project project_of(const char *workspace)
{
	autofree char *path = workspace_state(workspace, PROJECT_FILE);
	autojson cJSON *saved = file_json(path);
	const char *desk = json_string(saved, "desk");
	if (!desk)
		return (struct project){0};
	bool in_place = json_true(saved, "inPlace");
	char *files = in_place ? xstrdup(desk) : workspace_state(workspace, "checkout");
	return (struct project){.desk = xstrdup(desk),
	                        .files = files,
	                        .shown = xstrdup(sandbox_has_mounts() ? desk : files),
	                        .in_place = in_place};
}

void project_free(struct project *project)
{
	free(project->desk);
	free(project->files);
	free(project->shown);
}

char *project_start_directory(const char *workspace)
{
	autoproject struct project project = project_of(workspace);
	return project.desk ? xstrdup(project.shown) : workspace_directory(workspace);
}
