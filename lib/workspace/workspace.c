#include "workspace/workspace.h"

#include "access/access.h"
#include "access/chat.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"
#include "workspace/beneath.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define TEMPLATE_MAX ((size_t)1 << 20)

char *workspace_directory(const char *name)
{
	return home_path("workspaces/%s", name);
}

char *workspace_state(const char *name, const char *file)
{
	return home_path("state/workspaces/%s/%s", name, file);
}

bool workspace_exists(const char *name)
{
	autofree char *directory = workspace_directory(name);
	return text_equal(name, WORKSPACE_MAIN) || (text_is_name(name) && file_exists(directory));
}

bool workspace_is_shared(const char *name)
{
	return chat_may_share(name);
}

int workspace_open(const char *name, const char *relative, int flags)
{
	autofree char *path = workspace_directory(name);
	return beneath_open(path, relative, flags);
}

int workspace_open_or_alert(const char *name, const char *relative, int flags)
{
	int fd = workspace_open(name, relative, flags), error = errno;
	if (fd < 0 && error != ENOENT)
		workspace_alert(name, "claw cannot use %s: %s", relative, beneath_error(error));
	errno = error;
	return fd;
}

/* A half-written file would never be repaired, so it is removed if the write fails. */
static bool write_new(const char *name, const char *file, const struct buf *content)
{
	autoclose int fd = workspace_open(name, file, O_WRONLY | O_CREAT | O_EXCL);
	if (fd < 0)
		return !file_error_is_transient(errno);
	autofree char *directory = workspace_directory(name);
	return fd_write(fd, content->data, content->length) || beneath_discard(directory, file);
}

/* Copies a file or a tree. Whatever is already there, or in the way, stays. */
static bool copy_templates(const char *name, const char *source, const char *target)
{
	autobuf struct buf content = {0};
	if (file_read(source, &content, TEMPLATE_MAX))
		return write_new(name, target, &content);
	autostrings struct strings names = {0};
	bool done = directory_list(source, &names);
	for (size_t i = 0; i < names.count && done; i++) {
		autofree char *from = format("%s/%s", source, names.items[i]);
		autofree char *to = format("%s/%s", target, names.items[i]);
		done = copy_templates(name, from, to);
	}
	return done;
}

bool workspace_make(const char *name)
{
	autofree char *directory = workspace_directory(name);
	autofree char *marker = workspace_state(name, "furnished");
	if (file_exists(marker) && file_exists(directory))
		return true;
	autofree char *templates = program_path("share/claw/workspace");
	autofree char *skills = program_path("share/claw/skills/agent");
	autostrings struct strings skill_directories = {0};
	manifests_words(DRIVER_MANIFESTS, "skills", &skill_directories);
	bool made = directory_make(directory) && copy_templates(name, templates, ".");
	for (size_t i = 0; i < skill_directories.count && made; i++)
		made = copy_templates(name, skills, skill_directories.items[i]);
	return made && file_replace(marker, "", FILE_UNSYNCED);
}

bool sandbox_enabled(void)
{
	return !text_equal(setting_text("sandbox.runtime"), "none");
}

bool sandbox_has_mounts(void)
{
	const char *runtime = setting_text("sandbox.runtime");
	if (!text_equal(runtime, "auto"))
		return !text_in(runtime, "none srt");
	autofree char *file = home_path(RUNTIME_CHOICE_FILE), *chosen = file_text(file);
	autofree char *srt = home_path(SRT_DIRECTORY);
	return chosen ? !text_equal(chosen, "srt") : !file_exists(srt);
}
