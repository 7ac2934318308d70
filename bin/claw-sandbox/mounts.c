#include "mounts.h"

#include "allowlist.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/environment.h"
#include "git.h"
#include "mount_policy.h"
#include "store/settings/home.h"
#include "workspace/beneath.h"
#include "workspace/bound_files.h"
#include "workspace/workspace.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#define GIT_IGNORE ".config/git/ignore"
#define GIT_IGNORE_HEADING "# Hidden or guarded in a mount. claw rewrites the rest of this file.\n"

static cJSON *load(const char *workspace)
{
	autofree char *path = workspace_state(workspace, "mounts.json");
	cJSON *mounts = file_json(path);
	if (!mounts && errno == ENOENT)
		return cJSON_CreateArray();
	if (!cJSON_IsArray(mounts))
		die(EX_CONFIG, "%s is no list of mounts; mend or remove it", path);
	return mounts;
}

static void store(const char *workspace, const cJSON *mounts)
{
	autofree char *path = workspace_state(workspace, "mounts.json");
	autofree char *text = json_print(mounts);
	if (!file_replace(path, text, FILE_SYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", path, strerror(errno));
}

static cJSON *list_of(const struct strings *paths)
{
	cJSON *list = cJSON_CreateArray();
	for (size_t i = 0; i < paths->count; i++)
		cJSON_AddItemToArray(list, cJSON_CreateString(paths->items[i]));
	return list;
}

/* Judge the mounts in order: `places` counts what the earlier ones have taken. */
static struct verdict judge(const char *workspace, const cJSON *mounts, const cJSON *mount,
                            size_t *places)
{
	char *error = NULL;
	autojson cJSON *allowlist = allowlist_read(&error);
	if (error)
		return (struct verdict){.refused = true, .reason = error};
	const char *path = json_text(mount, "path");
	struct verdict verdict =
	    verdict_on(workspace, path, json_true(mount, "writable"), mounts, allowlist);
	if (verdict.refused)
		return verdict;
	size_t needed =
	    (path_is_directory(path) ? 1 : 2) + verdict.hidden.count + verdict.guarded.count;
	if ((verdict.refused = *places + needed > PLACES_MAX))
		replace(&verdict.reason, format("with it, more than %d places would be mounted, hidden or "
		                                "guarded; mount its parts instead, or remove another",
		                                PLACES_MAX));
	else
		*places += needed;
	return verdict;
}

static const char *mode_of(const struct verdict *verdict)
{
	return verdict->refused ? "refused" : verdict->writable ? "read-write" : "read-only";
}

/* In the agent's own list of what Git ignores, after any lines that it has put there. */
static void tell_git(const struct sandbox *sandbox, const char *patterns)
{
	autofree char *before = beneath_read(sandbox->home, GIT_IGNORE);
	char *ours = before ? strstr(before, GIT_IGNORE_HEADING) : NULL;
	if (!ours && !*patterns)
		return;
	if (ours)
		*ours = '\0';
	autofree char *text = format("%s%s%s%s", before ? before : "", before && !ours ? "\n" : "",
	                             *patterns ? GIT_IGNORE_HEADING : "", patterns);
	if (!beneath_write(sandbox->home, GIT_IGNORE, text))
		log_warn("cannot write %s/" GIT_IGNORE ": %s", sandbox->home, strerror(errno));
}

static void show(struct view *view, struct buf *note, const char *path,
                 const struct verdict *verdict)
{
	view_add_contested(view, verdict->writable ? SIGHT_WRITE : SIGHT_READ, path);
	if (verdict->writable && !path_is_directory(path))
		bound_files_keep_open(path);
	for (size_t i = 0; i < verdict->hidden.count; i++) {
		view_add(view, SIGHT_HIDDEN, verdict->hidden.items[i]);
		bound_files_add(note, verdict->hidden.items[i], true);
	}
	for (size_t i = 0; i < verdict->guarded.count; i++) {
		view_add_contested(view, SIGHT_READ, verdict->guarded.items[i]);
		bound_files_add(note, verdict->guarded.items[i], true);
	}
}

void mounts_show(struct sandbox *sandbox, struct view *view)
{
	autojson cJSON *mounts = load(sandbox->workspace);
	autofree char *allowlist = home_path(ALLOWLIST_FILE);
	autobuf struct buf shown = {0}, ignored = {0}, note = {0};
	size_t places = 0;
	bound_files_add(&note, allowlist, true);
	json_each (mount, mounts) {
		const char *path = json_text(mount, "path");
		bound_files_add(&note, path, false);
		autoverdict struct verdict verdict = judge(sandbox->workspace, mounts, mount, &places);
		if (verdict.refused) {
			workspace_alert(sandbox->workspace, "the mount %s is left out: %s", path,
			                verdict.reason);
			continue;
		}
		if (verdict.reason)
			log_warn("the mount %s is read-only: %s", path, verdict.reason);
		buf_printf(&shown, "%s%s %s", shown.length ? "\n" : "", mode_of(&verdict), path);
		show(view, &note, path, &verdict);
		for (size_t i = 0; i < verdict.ignored.count; i++)
			buf_printf(&ignored, "%s\n", verdict.ignored.items[i]);
	}
	if (json_first(mounts))
		bound_files_save(sandbox->workspace, &note);
	tell_git(sandbox, buf_text(&ignored));
	variables_set(&sandbox->variables, "CLAW_MOUNTS", shown.data);
}

static void print_line(const char *label, const char *path, const char *reason)
{
	autofree char *line =
	    format("%-10s %s%s%s", label, path, reason ? ": " : "", reason ? reason : "");
	autofree char *valid = text_from_bytes(line, strlen(line));
	autofree char *safe = text_one_line(valid);
	puts(safe);
}

static void print(const char *path, const struct verdict *verdict)
{
	print_line(mode_of(verdict), path, verdict->reason);
	for (size_t i = 0; !verdict->refused && i < verdict->hidden.count; i++)
		print_line("  hidden", verdict->hidden.items[i], NULL);
	for (size_t i = 0; !verdict->refused && i < verdict->guarded.count; i++)
		print_line("  guarded", verdict->guarded.items[i], NULL);
}

void mounts_list(const char *workspace, bool json)
{
	autojson cJSON *mounts = load(workspace);
	size_t places = 0;
	json_each (mount, mounts) {
		autoverdict struct verdict verdict = judge(workspace, mounts, mount, &places);
		if (!json)
			print(json_text(mount, "path"), &verdict);
		json_set_string(mount, "mode", mode_of(&verdict));
		json_set_string(mount, "reason", verdict.reason);
		json_set(mount, "hidden", list_of(&verdict.hidden));
		json_set(mount, "guarded", list_of(&verdict.guarded));
	}
	autofree char *text = json_print(mounts);
	if (json)
		puts(text);
}

static void lock_until_exit(void)
{
	autofree char *path = home_path("state/mounts.lock");
	lock_wait(path);
}

static bool forget(cJSON *mounts, const char *path)
{
	json_each (mount, mounts)
		if (json_is(mount, "path", path) || json_is(mount, "for", path)) {
			cJSON_Delete(cJSON_DetachItemViaPointer(mounts, mount));
			forget(mounts, path);
			return true;
		}
	return false;
}

static void make_root(const char *workspace, const char *path, bool writable)
{
	autofree char *error = NULL;
	autojson cJSON *allowlist = allowlist_read(&error);
	const cJSON *root = allowlist_root(allowlist, path);
	autoverdict struct verdict otherwise = verdict_on(workspace, path, false, NULL, NULL);
	if (!allowlist || otherwise.refused || allowlist_blocking(allowlist, path) ||
	    (root && (!writable || json_true(root, "allowReadWrite"))))
		return;
	if (!allowlist_extend(allowlist, path, writable))
		die(EX_TEMPFAIL, "cannot write mount-allowlist.json: %s", strerror(errno));
}

/* Adds a mount to the list, unless it is refused. */
static struct verdict append(const char *workspace, cJSON *mounts, const char *path, bool writable,
                             const char *work_tree)
{
	cJSON *added = json_make("{path: %s, writable: %p, for: %s}", path,
	                         (void *)cJSON_CreateBool(writable), work_tree);
	cJSON_AddItemToArray(mounts, added);
	struct verdict verdict = {0};
	size_t places = 0;
	json_each (mount, mounts) {
		verdict_free(&verdict);
		verdict = judge(workspace, mounts, mount, &places);
	}
	if (verdict.refused)
		cJSON_Delete(cJSON_DetachItemViaPointer(mounts, added));
	return verdict;
}

/* Only now, while the owner looks on: at a later start, the agent may have written .git. */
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
		make_root(workspace, history, writable);
	autoverdict struct verdict verdict = append(workspace, mounts, history, writable, work_tree);
	print(history, &verdict);
	if (verdict.refused)
		log_warn("Git will not work there, as its history is not mounted");
}

void mounts_add(const char *workspace, const char *given, bool writable, bool allow)
{
	lock_until_exit();
	autofree char *expanded = path_expand(given);
	autofree char *path = realpath(expanded, NULL);
	if (!path)
		die(EX_NOINPUT, "cannot mount %s: %s", given, strerror(errno));
	autofree char *as_text = text_from_bytes(path, strlen(path));
	if (!text_equal(as_text, path))
		die(EX_DATAERR, "cannot mount %s: its name is not UTF-8", as_text);
	if (allow)
		make_root(workspace, path, writable);
	autojson cJSON *mounts = load(workspace);
	forget(mounts, path);
	autoverdict struct verdict verdict = append(workspace, mounts, path, writable, NULL);
	if (verdict.refused)
		die(EX_NOPERM, "the mount %s is refused: %s", path, verdict.reason);
	print(path, &verdict);
	add_git_history(workspace, mounts, path, verdict.writable, allow);
	store(workspace, mounts);
	if (!sandbox_enabled())
		log_warn("sandbox.runtime is none, so the agent can reach all your files as it is");
}

void mounts_remove(const char *workspace, const char *given)
{
	lock_until_exit();
	autojson cJSON *mounts = load(workspace);
	autofree char *path = path_expand(given);
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
		path[--end] = '\0';
	autofree char *real = realpath(path, NULL);
	if (!forget(mounts, path) && !(real && forget(mounts, real)))
		die(EX_NOINPUT, "%s is not mounted in %s; 'claw mount list' shows what is", given,
		    workspace);
	store(workspace, mounts);
}
