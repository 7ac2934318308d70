#include "mount_policy.h"

#include "access/access.h"
#include "agent_setup.h"
#include "allowlist.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "guards.h"
#include "login_file.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "view.h"
#include "workspace/workspace.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

static const char secrets_in_home[] =
    ".config/gh .config/gcloud .config/op .config/rclone "
    ".config/containers .config/chromium .config/google-chrome .mozilla .cargo/credentials.toml "
    ".local/share/keyrings Library/Keychains Library/Cookies";

static void add_real(struct strings *places, const char *path)
{
	char *real = realpath(path, NULL);
	if (real)
		strings_take(places, real);
}

/* Adds the real path of each of `names`, separated by spaces, that exists in `directory`. */
static void add_resolved(struct strings *places, const char *directory, const char *names)
{
	autostrings struct strings list = {0};
	if (directory && names)
		strings_split(&list, names, " ");
	for (size_t i = 0; i < list.count; i++) {
		autofree char *path = format("%s/%s", directory, list.items[i]);
		add_real(places, path);
	}
}

static const char *overlapping(const char *path, const struct strings *places)
{
	for (size_t i = 0; i < places->count; i++)
		if (path_within(path, places->items[i]) || path_within(places->items[i], path))
			return places->items[i];
	return NULL;
}

static bool holds_any(const char *path, const struct strings *places)
{
	for (size_t i = 0; i < places->count; i++)
		if (path_within(places->items[i], path))
			return true;
	return false;
}

/* Resolved, as ~/.ssh may be a link into a directory of any name. */
static void list_secrets(struct strings *secrets)
{
	add_resolved(secrets, owner_home(), SECRET_NAMES);
	add_resolved(secrets, owner_home(), secrets_in_home);
	json_each (manifest, manifests(DRIVER_MANIFESTS)) {
		autofree char *directory = provider_directory(manifest);
		add_resolved(secrets, directory, ".");
		add_resolved(secrets, owner_home(), manifest_value(manifest, "directory"));
		json_each (line, json_get(manifest, "secrets"))
			add_resolved(secrets, owner_home(), line->valuestring);
		json_each (line, json_get(manifest, "login_file")) {
			autologin struct login_file file = login_file_of(manifest, line);
			add_real(secrets, file.original);
		}
	}
}

static bool has_secret_name(const char *path)
{
	autostrings struct strings steps = {0};
	strings_split(&steps, path, "/");
	for (size_t i = 0; i < steps.count; i++)
		if (guards_is_secret_name(steps.items[i]))
			return true;
	return false;
}

bool mount_policy_is_private(const char *path)
{
	static struct strings secrets, agent_directories;
	if (!secrets.count) {
		list_secrets(&secrets);
		strings_add(&secrets, home_directory());
		json_each (manifest, manifests(DRIVER_MANIFESTS)) {
			autofree char *directory = provider_directory(manifest);
			add_resolved(&agent_directories, directory, ".");
		}
	}
	for (size_t i = 0; i < secrets.count; i++) {
		const char *secret = secrets.items[i]; /* an agent's directory holds more than its login */
		if (path_within(secret, path) ||
		    (path_within(path, secret) && !holds_any(secret, &agent_directories)))
			return true;
	}
	return path_within(owner_home(), path) || has_secret_name(path) || path_within(path, "/proc");
}

static char *reason_to_refuse(const char *path, const struct strings *secrets,
                              const cJSON *allowlist)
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

	if (path_within_any(path, secrets) || has_secret_name(path))
		return xstrdup("it is a place for keys or credentials");
	if (allowlist_blocking(allowlist, path))
		return format("it matches the blocked pattern '%s'", allowlist_blocking(allowlist, path));
	if (allowlist && !allowlist_root(allowlist, path))
		return xstrdup("it is below none of the allowedRoots in mount-allowlist.json; adding it "
		               "with --allow makes it one");
	return NULL;
}

/* A task, a command, a driver or a file in a driver's folder may be a link into a project. */
static void add_link_targets(struct strings *trusted, const char *directory)
{
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		if (path_type(path) == DT_LNK)
			add_real(trusted, path);
		else if (path_type(path) == DT_DIR)
			add_link_targets(trusted, path);
	}
}

/* What the host runs or obeys. An agent that could write there would be out of its sandbox. */
static void list_trusted(struct strings *trusted)
{
	autostrings struct strings searched = {0};
	strings_split(&searched, owner_search_path(), ":");
	strings_split(&searched, getenv("PATH") ? getenv("PATH") : "", ":");
	for (size_t i = 0; i < searched.count; i++) {
		if (*searched.items[i] != '/')
			continue;
		strings_add(trusted, searched.items[i]); /* it may not exist yet */
		add_real(trusted, searched.items[i]);
	}
	json_each (manifest, manifests(DRIVER_MANIFESTS)) {
		autofree char *program = provider_program(manifest);
		char *real = program ? realpath(program, NULL) : NULL;
		char *modules = real ? strstr(real, "/node_modules/") : NULL;
		if (modules)
			modules[strlen("/node_modules")] = '\0';
		if (real)
			strings_take(trusted, real);
	}
	agent_setup_list(trusted);
	autofree char *injects = settings_inject_directory();
	add_real(trusted, injects);
	static const char *const obeyed[] = {"tasks", "commands", "drivers"};
	for (size_t i = 0; i < COUNT(obeyed); i++) {
		autofree char *directory = home_path("%s", obeyed[i]);
		add_link_targets(trusted, directory);
	}
	add_resolved(trusted, "/", "usr/lib usr/libexec usr/share usr/local/lib lib boot var/spool");
	add_resolved(trusted, owner_home(),
	             ".profile .bashrc .bash_profile .zshrc .zshenv .gitconfig .config Library");
}

static char *reason_for_read_only(const char *workspace, const char *path,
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

/* A secret's link may hide a directory in which the search had already found files to guard. */
static void drop_hidden_guards(struct mount_policy *policy)
{
	autostrings struct strings found = policy->guarded;
	policy->guarded = (struct strings){0};
	for (size_t i = 0; i < found.count; i++)
		if (!path_within_any(found.items[i], &policy->hidden))
			strings_add(&policy->guarded, found.items[i]);
}

struct mount_policy mount_policy_for(const char *workspace, const char *path, bool writable,
                                     const cJSON *mounts, const cJSON *allowlist)
{
	autostrings struct strings secrets = {0};
	list_secrets(&secrets);
	struct mount_policy policy = {.reason = reason_to_refuse(path, &secrets, allowlist)};
	if ((policy.refused = policy.reason))
		return policy;
	if (writable)
		policy.reason = reason_for_read_only(workspace, path, &secrets, allowlist);
	policy.writable = writable && !policy.reason;

	if (path_is_directory(path))
		guards_find(&policy, path, mounts, allowlist);
	for (size_t i = 0; i < secrets.count; i++)
		if (path_within(secrets.items[i], path))
			strings_add_once(&policy.hidden, secrets.items[i]);
	drop_hidden_guards(&policy);
	strings_sort(&policy.hidden);
	strings_sort(&policy.guarded);
	return policy;
}

char *mount_policy_refuse_project(const char *workspace, const char *desk, bool in_place,
                                  const cJSON *allowlist)
{
	autostrings struct strings secrets = {0};
	list_secrets(&secrets);
	char *reason = reason_to_refuse(desk, &secrets, allowlist);
	if (reason)
		return reason;
	if (in_place)
		return reason_for_read_only(workspace, desk, &secrets, allowlist);
	const char *secret = overlapping(desk, &secrets); /* a checkout hides nothing */
	return secret ? format("it holds %s", secret) : NULL;
}

const char *mount_policy_mode(const struct mount_policy *policy)
{
	return policy->refused ? "refused" : policy->writable ? "read-write" : "read-only";
}

void mount_policy_free(struct mount_policy *policy)
{
	free(policy->reason);
	strings_free(&policy->hidden);
	strings_free(&policy->guarded);
	strings_free(&policy->ignored);
}
