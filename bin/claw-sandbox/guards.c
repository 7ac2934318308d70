#include "guards.h"

#include "allowlist.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "git.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "view.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

struct search {
	struct mount_policy *policy;
	const char *mount;
	const char *outermost; /* the mount that holds this one, or this one */
	const cJSON *mounts, *allowlist;
	struct buf path; /* of the entry at hand */
};

/* What kind of directory is being searched. */
enum region {
	REGION_PLAIN,
	REGION_SECRET,   /* it would be hidden whole, but Git tracks some of it */
	REGION_GIT,      /* a Git directory, where a name like id_rsa may be only a branch */
	REGION_PACKAGES, /* node_modules, whose keys are public test data */
};

static void search_directory(struct search *search, enum region region);

bool guards_is_secret_name(const char *name)
{
	char lower[NAME_MAX + 1] = "";
	text_lower(strncat(lower, name, NAME_MAX));
	const char *suffix = strrchr(lower, '.');
	if (text_starts(lower, ".env."))
		return !text_in(suffix, ".example .sample .template .dist");
	if (suffix && (text_in(suffix, ".env .key .p12 .pfx") || text_ends(lower, "key.pem")))
		return true;
	return (*lower == '.' || text_starts(lower, "id_")) && text_in(lower, SECRET_NAMES);
}

static bool is_agent_setting(const char *path)
{
	static struct strings names;
	if (!names.count) {
		strings_add(&names, ".mcp.json", ".envrc");
		manifests_words(DRIVER_MANIFESTS, "project_settings", &names);
	}
	size_t length = strlen(path);
	for (size_t i = 0; i < names.count; i++)
		if (text_ends(path, names.items[i]) && path[length - strlen(names.items[i]) - 1] == '/')
			return true;
	return false;
}

/* A line of gitignore(5) that matches just this path. Caller frees. */
static char *ignore_pattern(const char *work_tree, const char *path)
{
	struct buf pattern = {0};
	for (const char *at = path + strlen(work_tree); *at; at++)
		buf_printf(&pattern, "%s%c", strchr("\\*?[ ", *at) ? "\\" : "", *at == '\n' ? '?' : *at);
	return buf_take(&pattern);
}

/* Git would trip over a hidden or guarded path, so each is also added to what Git ignores. */
static bool add_unless_tracked(struct search *search, struct strings *paths, const char *path)
{
	autofree char *work_tree = git_work_tree_above(path, search->outermost);
	if (work_tree && git_tracks(work_tree, path))
		return false;
	if (strings_have(paths, path))
		return true;
	strings_add(paths, path);
	if (work_tree)
		strings_take(&search->policy->ignored, ignore_pattern(work_tree, path));
	return true;
}

static void hide(struct search *search, bool is_directory)
{
	if (!add_unless_tracked(search, &search->policy->hidden, search->path.data) && is_directory)
		search_directory(search, REGION_SECRET);
}

static void hide_target(const struct search *search)
{
	autofree char *target = realpath(search->path.data, NULL);
	if (!target || !path_within(target, search->mount))
		return;
	struct search there = *search;
	there.path = (struct buf){0};
	buf_puts(&there.path, target);
	hide(&there, path_is_directory(target));
	buf_free(&there.path);
}

static bool parent_is_git(const char *path)
{
	autofree char *parent = path_parent(path);
	return git_is_directory(parent);
}

/*
 * Git takes a linked worktree that it cannot see for deleted, and prunes its index and HEAD.
 * Showing the worktree's .git file is enough to prevent that.
 */
static void show_worktree_link(struct search *search, const char *git_directory)
{
	autofree char *parent = path_parent(git_directory);
	autofree char *work_tree =
	    text_ends(parent, "/worktrees") ? git_work_tree_of(git_directory) : NULL;
	if (!work_tree || path_within(work_tree, home_directory()))
		return;
	json_each (mount, search->mounts)
		if (path_within(work_tree, json_text(mount, "path")))
			return;
	autofree char *link = format("%s/.git", work_tree), *history = git_history_of(work_tree);
	if (history && path_within(git_directory, history) && path_type(link) == DT_REG)
		strings_add(&search->policy->guarded, link);
}

static void guard_if_executed(struct search *search, const char *name, int type, enum region region)
{
	const char *path = search->path.data;
	if (region == REGION_PLAIN && type == DT_REG && is_agent_setting(path) && !access(path, R_OK))
		add_unless_tracked(search, &search->policy->guarded, path);
	if (region != REGION_GIT || (type != DT_REG && type != DT_DIR))
		return;
	if (text_in(name, "hooks config config.worktree") && parent_is_git(path) && !access(path, R_OK))
		strings_add(&search->policy->guarded, path);
	else if (type == DT_DIR)
		show_worktree_link(search, path);
}

static void visit(struct search *search, const char *name, int type, enum region region)
{
	const char *path = search->path.data;
	if (type == DT_SOCK || type == DT_FIFO) {
		strings_add(&search->policy->hidden, path);
	} else if (text_equal(name, ".git") && region != REGION_PACKAGES) {
		if (type == DT_DIR)
			search_directory(search, REGION_GIT);
	} else if (region == REGION_SECRET ||
	           (region == REGION_PLAIN &&
	            (guards_is_secret_name(name) || allowlist_blocking(search->allowlist, path)))) {
		if (type != DT_LNK)
			hide(search, type == DT_DIR);
		else if (region == REGION_PLAIN) /* in REGION_SECRET, links could lead in a circle */
			hide_target(search);
	} else {
		if (search->policy->writable)
			guard_if_executed(search, name, type, region);
		if (type != DT_DIR || (text_equal(name, "objects") && parent_is_git(path)))
			return;
		if (region == REGION_PLAIN && text_equal(name, "node_modules"))
			region = REGION_PACKAGES;
		else if (region == REGION_PLAIN && text_ends(name, ".git") && git_is_directory(path))
			region = REGION_GIT;
		search_directory(search, region);
	}
}

static bool has_too_many(const struct mount_policy *policy)
{
	return policy->hidden.count + policy->guarded.count > BINDS_MAX;
}

/* One buffer holds each path in turn, as a mount may have a million of them. */
static void search_directory(struct search *search, enum region region)
{
	struct buf *path = &search->path;
	DIR *listing = opendir(path->data);
	if (!listing) {
		if (errno != ENOENT) /* the agent could make it readable again */
			strings_add(&search->policy->hidden, path->data);
		return;
	}
	size_t length = path->length;
	for (const struct dirent *entry; !has_too_many(search->policy) && (entry = readdir(listing));) {
		if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
			continue;
		buf_puts(path, "/");
		buf_puts(path, entry->d_name);
		visit(search, entry->d_name,
		      entry->d_type == DT_UNKNOWN ? path_type(path->data) : entry->d_type, region);
		path->data[path->length = length] = '\0';
	}
	closedir(listing);
}

void guards_find(struct mount_policy *policy, const char *mount, const cJSON *mounts,
                 const cJSON *allowlist)
{
	struct search search = {policy, mount, mount, mounts, allowlist, {0}};
	json_each (other, mounts)
		if (path_within(search.outermost, json_text(other, "path")))
			search.outermost = json_text(other, "path");
	buf_puts(&search.path, mount);
	search_directory(&search, git_is_directory(mount) ? REGION_GIT : REGION_PLAIN);
	buf_free(&search.path);
}
