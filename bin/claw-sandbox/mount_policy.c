#include "mount_policy.h"

#include "access/access.h"
#include "allowlist.h"
#include "base/file/directory.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/environment.h"
#include "driver/provider.h"
#include "guards.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "view.h"
#include "workspace/workspace.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

static const char secrets_in_home[] =
    ".claude .claude.json .codex .pi .config/gh .config/gcloud .config/op .config/rclone "
    ".config/containers .config/chromium .config/google-chrome .mozilla .cargo/credentials.toml "
    ".local/share/keyrings Library/Keychains Library/Cookies";

static void add_resolved(struct strings *places, const char *directory, const char *names)
{
	autostrings struct strings list = {0};
	strings_split(&list, names, " ");
	for (size_t i = 0; directory && i < list.count; i++) {
		autofree char *path = format("%s/%s", directory, list.items[i]);
		char *real = realpath(path, NULL);
		if (real)
			strings_take(places, real);
	}
}

static const char *overlapping(const char *path, const struct strings *places)
{
	for (size_t i = 0; i < places->count; i++)
		if (path_within(path, places->items[i]) || path_within(places->items[i], path))
			return places->items[i];
	return NULL;
}

static bool is_within_any(const char *path, const struct strings *places)
{
	for (size_t i = 0; i < places->count; i++)
		if (path_within(path, places->items[i]))
			return true;
	return false;
}

/* Resolved, as ~/.ssh may be a link into a directory of any name. */
static void list_secrets(struct strings *secrets)
{
	add_resolved(secrets, owner_home(), SECRET_NAMES);
	add_resolved(secrets, owner_home(), secrets_in_home);
	for (const struct provider *provider = providers; provider->name; provider++) {
		autofree char *directory = provider_directory(provider);
		add_resolved(secrets, directory, ".");
		for (const struct login_file *file = provider->files; file->name; file++)
			add_resolved(secrets, directory, file->name);
	}
}

static char *refusal(const char *path, const struct strings *secrets, const cJSON *allowlist)
{
	struct stat status;
	autofree char *real = realpath(path, NULL);
	if (!real || stat(real, &status) || access(real, R_OK))
		return xstrdup(strerror(errno));
	if (!text_equal(real, path))
		return format("it has become a link to %s", real);
	if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
		return xstrdup("it is neither a directory nor a file");

	autostrings struct strings own = {0}, system = {0};
	autofree char *prefix = program_path(".");
	add_resolved(
	    &own, home_directory(),
	    ". settings.json mount-allowlist.json commands drivers tasks queue state workspaces logs");
	add_resolved(&own, prefix, "bin/claw lib/claw libexec/claw share/claw");
	add_resolved(&system, "/", "proc sys dev run etc");
	if (overlapping(path, &own))
		return format("it overlaps claw's own code or state, %s", overlapping(path, &own));
	if (path_within(owner_home(), path))
		return xstrdup("it holds your whole home");
	if ((overlapping(path, &system) && !path_within(path, "/run/media")) ||
	    text_equal(path, "/tmp"))
		return xstrdup("it belongs to the system");

	autostrings struct strings steps = {0};
	bool secret = is_within_any(path, secrets);
	strings_split(&steps, path, "/");
	for (size_t i = 0; i < steps.count; i++)
		secret |= guards_is_secret_name(steps.items[i]);
	if (secret)
		return xstrdup("it is a place for keys or credentials");
	if (allowlist_blocking(allowlist, path))
		return format("it matches the blocked pattern '%s'", allowlist_blocking(allowlist, path));
	if (allowlist && !allowlist_root(allowlist, path))
		return xstrdup("it is below none of the allowedRoots in mount-allowlist.json; adding it "
		               "with --allow makes it one");
	return NULL;
}

/* A task, a command or a driver may be a link to a file in a project. */
static void add_link_targets(struct strings *trusted, const char *kind)
{
	autofree char *directory = home_path("%s", kind);
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		char *real = path_type(path) == DT_LNK ? realpath(path, NULL) : NULL;
		if (real)
			strings_take(trusted, real);
	}
}

static void list_trusted(struct strings *trusted)
{
	autostrings struct strings searched = {0};
	strings_split(&searched, environment_path(), ":");
	strings_split(&searched, getenv("PATH") ? getenv("PATH") : "", ":");
	for (size_t i = 0; i < searched.count; i++) {
		if (*searched.items[i] != '/')
			continue;
		strings_add(trusted, searched.items[i]); /* it may not exist yet */
		add_resolved(trusted, searched.items[i], ".");
	}
	for (const struct provider *provider = providers; provider->name; provider++) {
		autofree char *program = provider_program(provider);
		char *real = program ? realpath(program, NULL) : NULL;
		char *modules = real ? strstr(real, "/node_modules/") : NULL;
		if (modules)
			modules[strlen("/node_modules")] = '\0';
		if (real)
			strings_take(trusted, real);
	}
	autofree char *injects = settings_inject_directory();
	add_resolved(trusted, injects, ".");
	add_link_targets(trusted, "tasks");
	add_link_targets(trusted, "commands");
	add_link_targets(trusted, "drivers");
	add_resolved(trusted, "/", "usr/lib usr/libexec usr/share usr/local/lib lib boot var/spool");
	add_resolved(trusted, owner_home(),
	             ".profile .bashrc .bash_profile .zshrc .zshenv .gitconfig .config Library");
}

static char *reason_to_withhold_writing(const char *workspace, const char *path,
                                        const struct strings *secrets, const cJSON *allowlist)
{
	autostrings struct strings trusted = {0};
	autofree char *dotted = format("%s/.", owner_home());
	if (allowlist && !json_true(allowlist_root(allowlist, path), "allowReadWrite"))
		return xstrdup("its root in mount-allowlist.json lacks allowReadWrite");
	if (!text_equal(workspace, WORKSPACE_MAIN) && allowlist &&
	    !cJSON_IsFalse(json_get(allowlist, "nonMainReadOnly")))
		return xstrdup("mount-allowlist.json does not set nonMainReadOnly to false");
	if (!allowlist && workspace_is_shared(workspace))
		return xstrdup("the workspace is shared, and no mount-allowlist.json grants it more");
	if (overlapping(path, secrets)) /* renaming a directory above it would uncover it */
		return format("it holds %s", overlapping(path, secrets));
	if (text_starts(path, dotted))
		return xstrdup("it is among your programs' settings");
	list_trusted(&trusted);
	if (overlapping(path, &trusted))
		return format("the host runs or trusts what is in %s", overlapping(path, &trusted));
	return NULL;
}

/* A link can hide a directory that the search has entered by its own name. */
static void unguard_the_hidden(struct verdict *verdict)
{
	autostrings struct strings found = verdict->guarded;
	verdict->guarded = (struct strings){0};
	for (size_t i = 0; i < found.count; i++)
		if (!is_within_any(found.items[i], &verdict->hidden))
			strings_add(&verdict->guarded, found.items[i]);
}

struct verdict verdict_on(const char *workspace, const char *path, bool writable,
                          const cJSON *mounts, const cJSON *allowlist)
{
	autostrings struct strings secrets = {0};
	list_secrets(&secrets);
	struct verdict verdict = {.reason = refusal(path, &secrets, allowlist)};
	if ((verdict.refused = verdict.reason))
		return verdict;
	if (writable)
		verdict.reason = reason_to_withhold_writing(workspace, path, &secrets, allowlist);
	verdict.writable = writable && !verdict.reason;

	if (path_is_directory(path))
		guards_find(&verdict, path, mounts, allowlist);
	for (size_t i = 0; i < secrets.count; i++)
		if (path_within(secrets.items[i], path) && !strings_have(&verdict.hidden, secrets.items[i]))
			strings_add(&verdict.hidden, secrets.items[i]);
	unguard_the_hidden(&verdict);
	strings_sort(&verdict.hidden);
	strings_sort(&verdict.guarded);
	return verdict;
}

void verdict_free(struct verdict *verdict)
{
	free(verdict->reason);
	strings_free(&verdict->hidden);
	strings_free(&verdict->guarded);
	strings_free(&verdict->ignored);
}
