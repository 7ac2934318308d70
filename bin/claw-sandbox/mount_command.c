#include "mount_command.h"

#include "allowlist.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "git.h"
#include "mounts.h"
#include "once_hidden.h"
#include "store/settings/home.h"
#include "workspace/mount_list.h"
#include "workspace/workspace.h"

#include <dirent.h>
#include <stdio.h>

static void store(const char *workspace, const cJSON *mounts)
{
	autofree char *path = workspace_state(workspace, MOUNTS_FILE);
	if (!file_replace_json(path, mounts, FILE_SYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
}

static cJSON *json_list(const struct strings *paths)
{
	cJSON *list = cJSON_CreateArray();
	for (size_t i = 0; i < paths->count; i++)
		cJSON_AddItemToArray(list, cJSON_CreateString(paths->items[i]));
	return list;
}

static void print_line(const char *label, const char *path, const char *reason)
{
	autofree char *line =
	    format("%-10s %s%s%s", label, path, reason ? ": " : "", reason ? reason : "");
	autofree char *valid = text_from_bytes(line, strlen(line));
	autofree char *safe = text_one_line(valid);
	puts(safe);
}

static void print(const char *path, const struct mount_policy *policy)
{
	print_line(mount_policy_mode(policy), path, policy->reason);
	for (size_t i = 0; !policy->refused && i < policy->hidden.count; i++)
		print_line("  hidden", policy->hidden.items[i], NULL);
	for (size_t i = 0; !policy->refused && i < policy->guarded.count; i++)
		print_line("  guarded", policy->guarded.items[i], NULL);
}

void mounts_list(const char *workspace, bool json)
{
	autojson cJSON *mounts = mounts_load(workspace);
	size_t binds = 0;
	json_each (mount, mounts) {
		autopolicy struct mount_policy policy = mounts_policy(workspace, mounts, mount, &binds);
		if (!json)
			print(json_text(mount, "path"), &policy);
		json_set_string(mount, "mode", mount_policy_mode(&policy));
		json_set_string(mount, "reason", policy.reason);
		json_set(mount, "hidden", json_list(&policy.hidden));
		json_set(mount, "guarded", json_list(&policy.guarded));
	}
	if (json)
		json_puts(mounts);
}

static void lock_until_exit(void)
{
	autofree char *path = home_path("state/mounts.lock");
	lock_wait(path);
}

static bool remove_mount(cJSON *mounts, const char *path)
{
	int before = cJSON_GetArraySize(mounts);
	json_each_removable (mount, mounts)
		if (json_is(mount, "path", path) || json_is(mount, "for", path))
			json_remove(mounts, mount);
	return cJSON_GetArraySize(mounts) < before;
}

void mounts_allow(const char *workspace, const char *path, bool writable)
{
	autofree char *error = NULL;
	autojson cJSON *allowlist = allowlist_read(&error);
	const cJSON *root = allowlist_root(allowlist, path);
	autopolicy struct mount_policy otherwise = mount_policy_for(workspace, path, false, NULL, NULL);
	if (!allowlist || otherwise.refused || allowlist_blocking(allowlist, path) ||
	    (root && (!writable || json_true(root, "allowReadWrite"))))
		return;
	if (!allowlist_extend(allowlist, path, writable))
		die(EX_TEMPFAIL, "cannot write " ALLOWLIST_FILE ": %s", strerror(errno));
}

/* Adds a mount to the list, unless it is refused. */
static struct mount_policy append(const char *workspace, cJSON *mounts, const char *path,
                                  bool writable, const char *work_tree)
{
	cJSON *added =
	    json_make("{path: %s, writable: %p, for: %s}", path, cJSON_CreateBool(writable), work_tree);
	cJSON_AddItemToArray(mounts, added);
	struct mount_policy policy = {0};
	size_t binds = 0;
	json_each (mount, mounts) {
		mount_policy_free(&policy);
		policy = mounts_policy(workspace, mounts, mount, &binds);
	}
	if (policy.refused)
		json_remove(mounts, added);
	return policy;
}

/* Done only when the owner adds the mount: by a later start, the agent may have rewritten .git. */
static void add_git_history(const char *workspace, cJSON *mounts, const char *work_tree,
                            bool writable, bool allow)
{
	autofree char *dot_git = format("%s/.git", work_tree), *history = git_history_of(work_tree);
	if (!history) {
		if (path_type(dot_git) == DT_REG)
			log_warn("Git will not work there until you mount the directory that %s names",
			         dot_git);
		return;
	}
	if (allow)
		mounts_allow(workspace, history, writable);
	autopolicy struct mount_policy policy = append(workspace, mounts, history, writable, work_tree);
	print(history, &policy);
	if (policy.refused)
		log_warn("Git will not work there, as its history is not mounted");
}

char *mounts_resolve(const char *given)
{
	autofree char *expanded = path_expand(given);
	char *path = realpath(expanded, NULL);
	if (!path)
		die(EX_NOINPUT, "cannot mount %s: %s", given, strerror(errno));
	autofree char *as_text = text_from_bytes(path, strlen(path));
	if (!text_equal(as_text, path))
		die(EX_DATAERR, "cannot mount %s: its name is not UTF-8", as_text);
	return path;
}

/* The projects with a checkout whose desk or history lies in `path`, or NULL. Caller frees. */
static char *projects_within(const char *path)
{
	struct buf found = {0};
	autostrings struct strings names = {0};
	workspace_list(&names);
	for (size_t i = 0; i < names.count; i++) {
		autoproject struct project project = project_of(names.items[i]);
		if (!project.desk || project.in_place)
			continue;
		autofree char *history = git_history_of(project.desk);
		if (path_within(project.desk, path) || (history && path_within(history, path)))
			buf_printf(&found, "%s%s", found.length ? ", " : "", names.items[i]);
	}
	return found.data;
}

void mounts_add(const char *workspace, const char *given, bool writable, bool allow)
{
	lock_until_exit();
	autofree char *path = mounts_resolve(given);
	autofree char *projects = writable ? projects_within(path) : NULL;
	if (projects)
		die(EX_NOPERM,
		    "the mount %s cannot be writable, as claw runs no Git where an agent can write, and "
		    "it holds these projects: %s",
		    path, projects);
	if (allow)
		mounts_allow(workspace, path, writable);
	autojson cJSON *mounts = mounts_load(workspace);
	remove_mount(mounts, path);
	once_hidden_forget(path);
	autopolicy struct mount_policy policy = append(workspace, mounts, path, writable, NULL);
	if (policy.refused)
		die(EX_NOPERM, "the mount %s is refused: %s", path, policy.reason);
	print(path, &policy);
	add_git_history(workspace, mounts, path, policy.writable, allow);
	store(workspace, mounts);
	if (!sandbox_enabled())
		log_warn("sandbox.runtime is none, so the agent can reach all your files as it is");
}

void mounts_remove(const char *workspace, const char *given)
{
	lock_until_exit();
	autojson cJSON *mounts = mounts_load(workspace);
	autofree char *path = path_expand(given);
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
		path[--end] = '\0';
	autofree char *real = realpath(path, NULL);
	if (!remove_mount(mounts, path) && !(real && remove_mount(mounts, real)))
		die(EX_NOINPUT, "%s is not mounted in %s; 'claw mount list' shows what is", given,
		    workspace);
	store(workspace, mounts);
}
