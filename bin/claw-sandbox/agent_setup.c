#include "agent_setup.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "guards.h"
#include "home_files.h"
#include "installation.h"
#include "mount_policy.h"

#include <dirent.h>

struct setup {
	struct strings named; /* the paths by which the places are reached, links and all */
	struct strings places, hidden;
	cJSON *links; /* for home_files.h */
};

static char *add(struct setup *setup, const char *path, bool has_imports);

static void add_import(struct setup *setup, const char *file, const char *name)
{
	autofree char *path = path_relative_to(file, name);
	autofree char *real = path_is_directory(path) ? NULL : add(setup, path, true);
	if (real && text_starts(name, "~/"))
		home_files_add_link(setup->links, name + 2, real);
}

/* An import is a word of Markdown that starts with @, outside code. It may have a #fragment. */
static void add_imports(struct setup *setup, const char *file)
{
	autofree char *text = text_ends(file, ".md") ? file_text(file) : NULL;
	for (const char *at = text; at && *(at += strcspn(at, "@`"));) {
		if (*at == '`') {
			autofree char *fence = xstrndup(at, strspn(at, "`"));
			const char *end = strstr(at + strlen(fence), fence);
			at = (end ? end : at) + strlen(fence);
			continue;
		}
		bool starts_word = at == text || strchr(TEXT_SPACE, at[-1]);
		autobuf struct buf name = {0};
		for (at++; !strchr(TEXT_SPACE "#", *at); at++) {
			at += text_starts(at, "\\ ");
			buf_add(&name, at, 1);
		}
		if (starts_word && name.length)
			add_import(setup, file, name.data);
	}
}

static void search(struct setup *setup, const char *directory, bool has_imports)
{
	DIR *listing = opendir(directory);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (text_in(entry->d_name, ". .. node_modules .venv"))
			continue;
		autofree char *path = format("%s/%s", directory, entry->d_name);
		int type = entry->d_type == DT_UNKNOWN ? path_type(path) : entry->d_type;
		if (type == DT_LNK)
			free(add(setup, path, has_imports));
		else if ((type != DT_DIR && type != DT_REG) || guards_is_secret_name(entry->d_name) ||
		         text_equal(entry->d_name, ".git")) /* its remote's address may hold a token */
			strings_add(&setup->hidden, path);
		else if (type == DT_DIR)
			search(setup, path, has_imports);
		else if (has_imports)
			add_imports(setup, path);
	}
	closedir(listing);
}

/* Returns the real path, or NULL if it is missing or holds credentials. Caller frees. */
static char *add(struct setup *setup, const char *path, bool has_imports)
{
	autofree char *real = realpath(path, NULL);
	int type = real ? path_type(real) : DT_UNKNOWN;
	if ((type != DT_DIR && type != DT_REG) || mount_policy_is_private(real))
		return NULL;
	strings_add(&setup->named, path);
	if (strings_have(&setup->places, real))
		return xstrdup(real);
	strings_add(&setup->places, real);
	if (type == DT_DIR)
		search(setup, real, has_imports);
	else if (has_imports)
		add_imports(setup, real);
	return xstrdup(real);
}

/* With a link for each entry of a directory, the agent can still add entries of its own. */
static void link_entries(struct setup *setup, const char *inside, const char *directory)
{
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *link = format("%s/%s", inside, names.items[i]);
		autofree char *path = format("%s/%s", directory, names.items[i]);
		autofree char *real = realpath(path, NULL);
		home_files_add_link(setup->links, link, real ? real : path);
	}
}

/* A line is `setup PATH [entries] [imports]`. */
static void find(struct setup *setup, const cJSON *manifest)
{
	autofree char *directory = provider_directory(manifest);
	json_each (line, directory ? json_get(manifest, "setup") : NULL) {
		autofree char *name = xstrndup(line->valuestring, strcspn(line->valuestring, TEXT_SPACE));
		const char *options = line->valuestring + strlen(name);
		bool in_home = text_starts(name, "~/");
		autofree char *path = in_home ? path_expand(name) : format("%s/%s", directory, name);
		autofree char *inside = in_home
		                            ? xstrdup(name + 2)
		                            : format("%s/%s", manifest_value(manifest, "directory"), name);
		autofree char *real = add(setup, path, strstr(options, "imports"));
		if (real && strstr(options, "entries"))
			link_entries(setup, inside, real);
		else if (real)
			home_files_add_link(setup->links, inside, real);
	}
}

static void setup_free(struct setup *setup)
{
	strings_free(&setup->named);
	strings_free(&setup->places);
	strings_free(&setup->hidden);
	cJSON_Delete(setup->links);
}

static void show(struct view *view, const struct setup *setup)
{
	for (size_t i = 0; i < setup->named.count; i++)
		installation_show_path(view, setup->named.items[i]);
	for (size_t i = 0; i < setup->hidden.count; i++)
		installation_hide(view, setup->hidden.items[i]);
}

void agent_setup_lend(const struct sandbox *sandbox, struct view *view)
{
	struct setup setup = {.links = cJSON_CreateObject()};
	autofree char *group = format("agent-%s", sandbox->provider);
	find(&setup, sandbox->manifest);
	show(view, &setup);
	home_files_install(sandbox, group, setup.links);
	setup_free(&setup);
}

void agent_setup_show(struct view *view, const char *path)
{
	struct setup setup = {0};
	if (path && *path == '/' && !view_shows(view, path))
		free(add(&setup, path, false));
	show(view, &setup);
	setup_free(&setup);
}

/*
 * Another workspace may be able to write in such a directory. So imports are not followed, and a
 * link counts only if it leads to a file that also has one of these names.
 */
void agent_setup_show_parents(const struct sandbox *sandbox, struct view *view)
{
	const char *desk = sandbox->project.desk;
	autostrings struct strings names = {0};
	manifest_words(sandbox->manifest, "parent_instructions", &names);
	for (const char *slash = desk; slash; slash = strchr(slash + 1, '/'))
		for (size_t i = 0; i < names.count; i++) {
			autofree char *path = format("%.*s/%s", (int)(slash - desk), desk, names.items[i]);
			autofree char *real = realpath(path, NULL);
			if (real && path_type(real) == DT_REG && strings_have(&names, path_base(real)))
				agent_setup_show(view, path);
		}
}

void agent_setup_list(struct strings *places)
{
	struct setup setup = {.links = cJSON_CreateObject()};
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		find(&setup, manifest);
	strings_add_all(places, (const char *const *)setup.places.items);
	setup_free(&setup);
}
