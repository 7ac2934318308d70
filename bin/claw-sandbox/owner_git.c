#include "owner_git.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "git.h"
#include "git_config.h"
#include "home_files.h"
#include "host_paths.h"
#include "view.h"
#include "workspace/beneath.h"

#define INCLUDES_MAX 100
#define IGNORE_FILE ".config/git/ignore"
#define IGNORE_END "# Above are the owner's patterns, which claw rewrites."

/* Whole sections, and single keys. None runs a program, holds a secret or needs one. */
static const char harmless[] =
    "author committer pull rebase rerere "
    "user.name user.email user.useconfigonly init.defaultbranch "
    "core.autocrlf core.eol core.safecrlf core.whitespace core.commentchar core.abbrev "
    "apply.whitespace branch.autosetupmerge branch.autosetuprebase branch.sort tag.sort "
    "checkout.defaultremote commit.cleanup commit.verbose format.signoff log.date log.follow "
    "diff.algorithm diff.renames diff.renamelimit merge.conflictstyle merge.ff merge.log "
    "merge.autostash merge.renamelimit fetch.prune fetch.prunetags push.default "
    "push.autosetupremote push.followtags";

/* So that the agent commits pointers where .gitattributes asks for them. It downloads nothing. */
static const char lfs_filter[] =
    "[filter \"lfs\"]\n"
    "\tclean = \"command -v git-lfs >/dev/null && exec git-lfs clean -- %f; cat\"\n";

struct copy {
	cJSON *files;
	char *ignore_file;
	int includes;
};

static bool is_harmless(const cJSON *entry, const char *key)
{
	const char *value = json_text(entry, "value"), *subsection = json_string(entry, "subsection");
	if (subsection) /* only to HTTPS, as an SSH address would need a key */
		return text_equal(key, "url.insteadof") && text_starts(subsection, "https://") &&
		       !strpbrk(subsection, "@?") && !(strstr(value, "://") && strpbrk(value, "@?"));
	if (json_is(entry, "section", "alias")) /* the others hold shell lines, settings or addresses */
		return !strchr("!-", *value) && !strstr(value, "://");
	return text_in(key, harmless) || text_in(json_text(entry, "section"), harmless);
}

/* Inside, ~ and . are other directories, while repositories have the paths that they have here. */
static void make_condition_absolute(cJSON *entry, const char *file)
{
	const char *condition = json_text(entry, "subsection");
	int length = (int)strcspn(condition, ":");
	if (!text_starts(condition, "gitdir") || !condition[length])
		return;
	const char *pattern = condition + length + 1;
	autofree char *real = realpath(file, NULL), *directory = path_parent(real ? real : file);
	const char *base = text_starts(pattern, "~/")   ? owner_home()
	                   : text_starts(pattern, "./") ? directory
	                                                : NULL;
	autofree char *absolute =
	    base ? format("%.*s:%s%s", length, condition, base, pattern + 1) : xstrdup(condition);
	json_set_string(entry, "subsection", absolute);
}

/* A conditional include stays one, with a filtered copy of its file, and Git inside decides. */
static void copy_settings(struct copy *copy, const char *file, struct buf *text, bool is_global)
{
	autojson cJSON *entries = git_config_read(file);
	json_each (entry, entries) {
		autofree char *key = format("%s.%s", json_text(entry, "section"), json_text(entry, "name"));
		autofree char *path = path_relative_to(file, json_text(entry, "value"));
		if (is_harmless(entry, key)) {
			git_config_print(text, entry);
		} else if (text_equal(key, "core.excludesfile") && is_global) {
			replace(&copy->ignore_file, xstrdup(path));
		} else if (text_equal(key, "include.path") && ++copy->includes <= INCLUDES_MAX) {
			copy_settings(copy, path, text, is_global);
		} else if (text_equal(key, "includeif.path") && ++copy->includes <= INCLUDES_MAX) {
			autofree char *name = format(".config/git/include-%d", copy->includes);
			autobuf struct buf included = {0};
			copy_settings(copy, path, &included, false);
			home_files_add_text(copy->files, name, buf_text(&included));
			make_condition_absolute(entry, file);
			json_set_string(entry, "value", path_base(name));
			git_config_print(text, entry);
		}
	}
}

/* Such as another address for this one repository, which a clone would not have. */
static void copy_desk_settings(struct copy *copy, const char *desk, struct buf *text)
{
	autofree char *history = git_history_of(desk);
	autofree char *file = history ? format("%s/config", history) : format("%s/.git/config", desk);
	copy_settings(copy, file, text, false);
}

/* At the top of the file, so that the agent's own lines and those of the mounts overrule them. */
static void write_ignore_patterns(const struct sandbox *sandbox, const char *patterns)
{
	autofree char *before = beneath_read(sandbox->home, IGNORE_FILE);
	const char *end = before ? strstr(before, IGNORE_END) : NULL;
	const char *rest = end ? end + strlen(IGNORE_END) : before ? before : "";
	if (!end && !patterns)
		return;
	autofree char *text = format("%s%s%s\n", patterns ? patterns : "",
	                             patterns ? "\n" IGNORE_END "\n" : "", rest + (*rest == '\n'));
	if (!(before && text_starts(text, before) && text_blank(text + strlen(before))) &&
	    !beneath_write(sandbox->home, IGNORE_FILE, text))
		log_warn("cannot write %s/" IGNORE_FILE ": %s", sandbox->home, strerror(errno));
}

void owner_git_lend(const struct sandbox *sandbox, cJSON *files)
{
	const char *only = owner_variable("GIT_CONFIG_GLOBAL");
	autofree char *xdg = owner_config_path("git/config");
	autofree char *global = path_expand(only ? only : "~/.gitconfig");
	struct copy copy = {files, .ignore_file = owner_config_path("git/ignore")};
	autobuf struct buf text = {0};
	if (!only)
		copy_settings(&copy, xdg, &text, true);
	copy_settings(&copy, global, &text, true);
	if (sandbox->project.desk && !sandbox->project.in_place)
		copy_desk_settings(&copy, sandbox->project.desk, &text);
	if (sandbox->project.desk)
		buf_puts(&text, lfs_filter);
	if (text.length)
		home_files_add_text(files, ".config/git/config", text.data);
	/* Without this file, `git config --global` would write to the one that claw replaces. */
	if (text.length && !beneath_exists(sandbox->home, ".gitconfig"))
		beneath_write(sandbox->home, ".gitconfig", "");
	inherit_variables(sandbox->variables, "GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME "
	                                      "GIT_COMMITTER_EMAIL EMAIL");

	autofree char *patterns = file_text(copy.ignore_file);
	write_ignore_patterns(sandbox, patterns);
	free(copy.ignore_file);
}
