#include "toolchains.h"

#include "base/file/file.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "guards.h"
#include "home_files.h"
#include "installation.h"
#include "mount_policy.h"
#include "toml.h"

#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <unistd.h>

#define MOUNTS_PER_DIRECTORY_MAX 200

/*
 * Where the managers keep what they install. Only the named parts are shown, as credentials lie
 * beside them. What is `linked` has a link in the private home too, where the manager will look for
 * it, and may install more beside it.
 */
static const struct manager {
	const char *directory, *variable, *shown, *linked;
} managers[] = {
    {".rustup", "RUSTUP_HOME", ".", "toolchains/* settings.toml"},
    {".pyenv", "PYENV_ROOT", "versions version", "versions/* version"},
    {".asdf", "ASDF_DATA_DIR", "installs plugins", "installs/* plugins/*"},
    {".local/share/mise", "MISE_DATA_DIR", "installs plugins", "installs/* plugins/*"},
    {".local/share/uv/python", "UV_PYTHON_INSTALL_DIR", ".", "*-*.*.*-*/*"}, /* uv skips links */
    {".local/share/uv/tools", "UV_TOOL_DIR", ".", ""},
    {".local/share/pipx", "PIPX_HOME", "venvs shared", ""},
    {".local/pipx", NULL, "venvs shared", ""},
    {".local/share/pnpm", "PNPM_HOME", "global nodejs nodejs_current .tools store/*/links", ""},
    {"", NULL, ".tool-versions", ".tool-versions"},
};

/* The marks of what is shown whole: conda, Homebrew, Go, Java, nvm's Node, pyenv and its like. */
static const char whole_prefix_marks[] =
    "conda-meta Cellar src/runtime/runtime.go lib/jrt-fs.jar ../../../nvm-exec libexec/*env-exec";

static const char credentials_in_prefix[] =
    ".condarc condarc condarc.d .mambarc pip.conf etc/npmrc conda-meta/state etc/conda/activate.d "
    "pkgs var vars";

/* Adds what matches each of `patterns` in `directory`. */
static void match(struct strings *paths, const char *directory, const char *patterns)
{
	autostrings struct strings list = {0};
	autobuf struct buf escaped = {0};
	strings_split(&list, patterns, " ");
	for (const char *at = directory; *at; at++)
		buf_printf(&escaped, "%s%c", strchr("\\*?[", *at) ? "\\" : "", *at);
	for (size_t i = 0; i < list.count; i++) {
		autofree char *pattern = format("%s/%s", buf_text(&escaped), list.items[i]);
		glob_t found = {0};
		if (glob(pattern, 0, NULL, &found) == 0)
			strings_add_all(paths, (const char *const *)found.gl_pathv);
		globfree(&found);
	}
}

static void for_matches(struct view *view, const char *directory, const char *patterns,
                        void (*action)(struct view *, const char *))
{
	autostrings struct strings paths = {0};
	match(&paths, directory, patterns);
	for (size_t i = 0; i < paths.count; i++)
		action(view, paths.items[i]);
}

static void show_whole(struct view *view, const char *prefix)
{
	autostrings struct strings prefixes = {0};
	installation_show_path(view, prefix);
	match(&prefixes, prefix, ". envs/*");
	for (size_t i = 0; i < prefixes.count; i++)
		for_matches(view, prefixes.items[i], credentials_in_prefix, installation_hide);
}

static void lend_manager(struct view *view, cJSON *files, const struct manager *manager)
{
	const char *moved = owner_variable(manager->variable), *data = owner_variable("XDG_DATA_HOME");
	const char *usual = manager->directory;
	autofree char *directory = moved && *moved == '/' ? xstrdup(moved)
	                           : data && *data == '/' && text_starts(usual, ".local/share/")
	                               ? format("%s%s", data, usual + strlen(".local/share"))
	                               : format("%s/%s", owner_home(), usual);
	autostrings struct strings linked = {0};
	if (!path_is_directory(directory))
		return;
	for_matches(view, directory, manager->shown, installation_show_path);
	match(&linked, directory, manager->linked);
	for (size_t i = 0; i < linked.count; i++) {
		autofree char *link = format("%s%s", usual, linked.items[i] + strlen(directory));
		autofree char *real =
		    path_type(linked.items[i]) == DT_LNK ? realpath(linked.items[i], NULL) : NULL;
		home_files_add_link(files, link + (*link == '/'), linked.items[i]);
		if (real && !view_shows(view, real) && !mount_policy_is_private(real))
			show_whole(view, linked.items[i]); /* a version that was installed by other means */
	}
}

/* What `pip install --user` has put in the owner's home joins what it puts in the private one. */
static void lend_python_packages(struct view *view, cJSON *files)
{
	autostrings struct strings sites = {0};
	match(&sites, owner_home(), ".local/lib/python3*/site-packages");
	for (size_t i = 0; i < sites.count; i++) {
		autofree char *file = format("%s/owner.pth", sites.items[i] + strlen(owner_home()) + 1);
		installation_show_path(view, sites.items[i]);
		home_files_add_text(files, file, sites.items[i]);
	}
}

/* The versions that the owner has chosen. The rest of the file may set variables to secrets. */
static void lend_mise_versions(struct sandbox *sandbox, cJSON *files)
{
	autofree char *path = owner_config_path("mise/config.toml"), *text = file_text(path);
	autojson cJSON *all = text ? toml_parse(text) : NULL;
	autojson cJSON *tools = json_make("{tools: %p}", json_copy(json_get(all, "tools")));
	autofree char *lent = toml_print(tools);
	if (*lent)
		home_files_add_text(files, ".config/mise/conf.d/owner.toml", lent);
	/* Otherwise its shims refuse to run in a project that has a mise.toml. */
	if (sandbox_enabled())
		json_set_string(sandbox->variables, "MISE_TRUSTED_CONFIG_PATHS", "/");
}

/* If the directory `bin` is part of an installation that is shown whole. */
static void show_prefix(struct view *view, const char *bin)
{
	autofree char *prefix = path_parent(bin), *local = format("%s/.local", owner_home());
	autostrings struct strings marks = {0};
	match(&marks, prefix, whole_prefix_marks);
	if (marks.count && !text_equal(prefix, local) && !mount_policy_is_private(prefix))
		show_whole(view, prefix);
}

static void show_with_package(struct view *view, const char *program)
{
	autofree char *real = realpath(program, NULL);
	if (!real || path_type(real) != DT_REG || access(real, X_OK))
		return;
	autofree char *directory = path_parent(real);
	if (!view_shows(view, real))
		show_prefix(view, directory);
	installation_show_program(view, program);
}

static void show_interpreter(struct view *view, const char *program)
{
	autofree char *interpreter = installation_interpreter(program);
	if (interpreter && *interpreter == '/' && !text_starts(interpreter, "/bin/") &&
	    !text_starts(interpreter, "/usr/bin/"))
		show_with_package(view, interpreter); /* any other is on PATH, or is the system's */
}

void toolchains_show_program(struct view *view, const char *path)
{
	show_with_package(view, path);
	show_interpreter(view, path);
}

/* With `only_links`, lists just secrets and the links that lead out of the directory's prefix. */
static void list_programs(const char *directory, bool only_links, struct strings *programs,
                          struct strings *others)
{
	DIR *listing = opendir(directory);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		bool secret = guards_is_secret_name(entry->d_name);
		if (text_in(entry->d_name, ". ..") || (only_links && entry->d_type == DT_REG && !secret))
			continue;
		autofree char *path = format("%s/%s", directory, entry->d_name);
		char target[PATH_MAX] = "";
		if (readlink(path, target, sizeof target - 1) < 0) {
			if (secret)
				strings_add(others, path);
			else if (!only_links)
				strings_add(path_type(path) == DT_REG && !access(path, X_OK) ? programs : others,
				            path);
		} else if (!only_links || *target == '/' || text_starts(target, "../../")) {
			strings_add(programs, path);
		}
	}
	closedir(listing);
}

static bool leads_elsewhere(const char *path)
{
	char target[PATH_MAX] = "";
	return readlink(path, target, sizeof target - 1) > 0 && strchr(target, '/');
}

/* Shows only its programs: one by one, or if that takes fewer mounts, by hiding the rest. */
static void show_directory(struct view *view, const char *named)
{
	autofree char *directory = realpath(named, NULL);
	if (!directory || text_in(directory, "/usr/bin /usr/sbin /bin /sbin") ||
	    mount_policy_is_private(directory))
		return;
	show_prefix(view, directory);

	autostrings struct strings programs = {0}, others = {0};
	bool shown = view_shows(view, directory);
	list_programs(directory, shown, &programs, &others);
	if (programs.count > MOUNTS_PER_DIRECTORY_MAX && others.count > MOUNTS_PER_DIRECTORY_MAX) {
		log_info("%s is left out of the sandbox: too much in it is no program", named);
		return;
	}
	if (programs.count)
		installation_show_package(view, directory);
	bool whole = others.count < programs.count || view_shows(view, directory);
	if (whole)
		installation_show_path(view, named);
	for (size_t i = 0; whole && i < others.count; i++)
		installation_hide(view, others.items[i]);
	for (size_t i = 0; i < programs.count; i++) {
		autofree char *program = format("%s/%s", named, path_base(programs.items[i]));
		if (whole && !leads_elsewhere(program))
			show_interpreter(view, program);
		else
			toolchains_show_program(view, program);
	}
}

void toolchains_lend(struct sandbox *sandbox, struct view *view, cJSON *files)
{
	inherit_variables(sandbox->variables, "RUSTUP_TOOLCHAIN PYENV_VERSION RBENV_VERSION JAVA_HOME");
	for (size_t i = 0; i < COUNT(managers); i++)
		lend_manager(view, files, managers + i);
	lend_python_packages(view, files);
	lend_mise_versions(sandbox, files);

	autostrings struct strings path = {0};
	if (sandbox_enabled())
		strings_split(&path, owner_search_path(), ":");
	strings_sort(&path);
	for (size_t i = path.count; i--;) { /* the innermost first, or its parent would hide it */
		bool for_windows = fnmatch("/mnt/[a-z]/*", path.items[i], 0) == 0; /* under WSL */
		if (*path.items[i] == '/' && !for_windows)
			show_directory(view, path.items[i]);
	}
	for_matches(view, "/usr/local", "etc/npmrc", installation_hide);
}
