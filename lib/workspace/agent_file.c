#include "workspace/agent_file.h"

#include "base/file/file.h"
#include "base/process/child.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/record/attachment.h"
#include "workspace/beneath.h"
#include "workspace/project.h"
#include "workspace/rate_limit.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MIB (1LL << 20)
#define MIB_AN_HOUR 1000 /* from one sandbox */

/* Resolves . and .. in the text alone, since the agent may have planted links. Caller frees. */
static char *absolute(const char *directory, const char *path)
{
	autofree char *whole = format("%s/%s", *path == '/' ? "" : directory, path);
	autostrings struct strings steps = {0};
	strings_split(&steps, whole, "/");
	char *result = xstrdup("");
	for (size_t i = 0; i < steps.count; i++) {
		if (text_equal(steps.items[i], "..") && *result)
			*strrchr(result, '/') = '\0';
		else if (!text_in(steps.items[i], ". .."))
			replace(&result, format("%s/%s", result, steps.items[i]));
	}
	return result;
}

/* What follows `top` in `path`, or NULL if it is neither that nor below it. Borrowed. */
static const char *below(const char *top, const char *path)
{
	size_t length = strlen(top);
	if (!text_starts(path, top) || (path[length] && path[length] != '/'))
		return NULL;
	return path[length] ? path + length + 1 : ".";
}

static void on_mounts(void *result, struct child *child)
{
	*(cJSON **)result = json_parse(buf_text(&child->output), child->output.length, NULL);
	loop_exit(EX_OK);
}

/* As `claw mount list --json` gives them. Asked for once, as each mount is searched. Borrowed. */
static const cJSON *mounts_of(const char *workspace)
{
	static cJSON *mounts;
	autostrings struct strings argv = {0};
	strings_take(&argv, program_path("bin/claw-sandbox"));
	strings_add(&argv, "-w", workspace, "--mounts", "--json");
	if (!mounts && child_start(&(struct child_plan){
	                   .argv = argv.items, .exited = on_mounts, .context = &mounts}))
		loop_run();
	return mounts;
}

/* By name, as the agent can rename the directory around a hidden file after the search. */
static bool is_hidden(const cJSON *mount, const char *relative)
{
	autostrings struct strings steps = {0};
	strings_split(&steps, relative, "/");
	json_each (hidden, json_get(mount, "hidden"))
		for (size_t i = 0; i < steps.count; i++)
			if (strcasecmp(steps.items[i], path_base(hidden->valuestring)) == 0)
				return true;
	return false;
}

static int open_in_mount(const char *workspace, const char *path)
{
	bool mounted = false, hidden = false;
	json_each (mount, mounts_of(workspace)) {
		const char *relative = below(json_text(mount, "path"), path);
		mounted |= relative && !json_is(mount, "mode", "refused");
		hidden |= relative && is_hidden(mount, relative);
	}
	errno = mounted ? EACCES : EXDEV;
	return mounted && !hidden ? beneath_open("/", path + 1, O_RDONLY) : -1;
}

int agent_file_open(const char *workspace, const char *directory, const char *given)
{
	autoproject struct project project = project_of(workspace);
	autofree char *own = workspace_directory(workspace);
	autofree char *start = project_start_directory(workspace);
	autofree char *path = absolute(directory ? directory : start, given);
	if (below(own, path))
		return beneath_open(own, below(own, path), O_RDONLY);
	const char *top = project.desk && below(project.desk, path) ? project.desk : project.shown;
	if (top && !project.in_place && below(top, path))
		return beneath_open(project.files, below(top, path), O_RDONLY);
	return open_in_mount(workspace, path);
}

static cJSON *copy_confined(const char *workspace, const char *directory, const char *path)
{
	autoclose int fd = agent_file_open(workspace, directory, path);
	struct stat status;
	if (fd < 0 || fstat(fd, &status))
		return NULL;
	bool fits = status.st_size <= AGENT_FILE_MIB * MIB;
	if (fits && rate_limit_take(workspace, "files", status.st_size, MIB_AN_HOUR * MIB, HOUR))
		return attachment_from_fd(fd, path, status.st_size);
	errno = fits ? EDQUOT : EFBIG;
	return NULL;
}

char *agent_file_attach(cJSON *record, const char *workspace, const char *directory,
                        const char *path)
{
	if (cJSON_GetArraySize(json_get(record, "files")) == AGENT_FILES_MAX)
		return format("at most %d files go in one message", AGENT_FILES_MAX);
	autofree char *shown = text_one_line(path);
	cJSON *file = NULL;
	errno = strlen(path) > 4096 ? ENAMETOOLONG : 0;
	if (!errno)
		file = workspace ? copy_confined(workspace, directory, path)
		                 : attachment_from_path(path, AGENT_FILE_MIB * MIB);
	if (file) {
		json_append(record, "files", file);
		return NULL;
	}
	if (errno == EFBIG)
		return format("cannot send %s: it is still growing, or past the limit of %d MiB", shown,
		              AGENT_FILE_MIB);
	if (errno == EDQUOT && workspace)
		return format("cannot send %s: past the limit of %d MiB an hour", shown, MIB_AN_HOUR);
	return format("cannot send %s: %s", shown, beneath_error(errno == EINVAL ? ENXIO : errno));
}
