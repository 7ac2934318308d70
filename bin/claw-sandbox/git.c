#include "git.h"

#include "base/file/file.h"
#include "base/text/text.h"

static bool has(const char *directory, const char *name)
{
	autofree char *path = format("%s/%s", directory, name);
	return file_exists(path);
}

bool git_is_directory(const char *path)
{
	return has(path, "HEAD") && (has(path, "objects") || has(path, "commondir"));
}

char *git_work_tree_above(const char *path, const char *outermost)
{
	char *directory = path_parent(path);
	for (; path_within(directory, outermost) && directory[1];
	     replace(&directory, path_parent(directory)))
		if (has(directory, ".git"))
			return directory;
	free(directory);
	return NULL;
}

/* The path that follows `label` on a line of a file, resolved from the file's directory. */
static char *path_in(const char *directory, const char *name, const char *label)
{
	autofree char *file = format("%s/%s", directory, name), *text = file_text(file);
	char *value = text ? strstr(text, label) : NULL;
	if (!value)
		return NULL;
	value += strlen(label);
	bool quoted = *value == '"';
	value += quoted;
	value[strcspn(value, quoted ? "\"" : "\r\n")] = '\0';
	autofree char *path = format("%s/%s", *value == '/' ? "" : directory, value);
	return realpath(path, NULL);
}

char *git_work_tree_of(const char *git_directory)
{
	autofree char *dot_git = path_in(git_directory, "gitdir", "");
	if (dot_git)
		return path_parent(dot_git);
	char *work_tree = path_in(git_directory, "config", "\tworktree = ");
	return work_tree ? work_tree : path_in(git_directory, "config.worktree", "\tworktree = ");
}

char *git_history_of(const char *work_tree)
{
	autofree char *own = path_in(work_tree, ".git", "gitdir: ");
	autofree char *named = own ? git_work_tree_of(own) : NULL;
	if (!text_equal(named, work_tree))
		return NULL;
	/* A worktree's own directory is HISTORY/worktrees/NAME. Its commondir file could lie. */
	autofree char *above = path_parent(own);
	autofree char *history = text_ends(above, "/worktrees") ? path_parent(above) : xstrdup(own);
	return git_is_directory(history) ? xstrdup(history) : NULL;
}

char *git_directory_of(const char *work_tree)
{
	char *linked = path_in(work_tree, ".git", "gitdir: ");
	return linked ? linked : format("%s/.git", work_tree);
}
