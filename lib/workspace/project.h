/*
 * A project is a workspace that works on a directory of the owner's, the desk. It is described by
 * state/workspaces/NAME/project.json: {desk, inPlace, with}. Unless it works in place, the agent
 * has a checkout of its own, which the sandbox shows at the desk's path.
 */
#pragma once

#include "base/text/json.h"

#define PROJECT_FILE "project.json"

struct project {
	char *desk;  /* NULL if the workspace is no project, and then so are the others */
	char *files; /* on the host, what the agent works on: the checkout, or in place the desk */
	char *shown; /* the path that the agent has for those files */
	bool in_place;
};

#define autoproject __attribute__((cleanup(project_free)))
struct project project_of(const char *workspace);
void project_free(struct project *project);

/* Where the agent starts, as the agent names it: in the project, or else in the workspace. */
char *project_start_directory(const char *workspace); /* caller frees */
