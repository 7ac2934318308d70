#include "old_copies.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "login_file.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "workspace/beneath.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

static bool has_text_not_in(const cJSON *value, const char *known)
{
	json_each (member, value)
		if (has_text_not_in(member, known))
			return true;
	return cJSON_IsString(value) && !strstr(known, value->valuestring);
}

/* The agent may have renewed its copy, or been logged in, and then that login is nowhere else. */
static bool keep_if_newer(const struct sandbox *sandbox, const struct login_file *file,
                          const char *held, const char *lent)
{
	autofree char *owners = file_text(file->original);
	autofree char *known = format("%s\n%s", owners ? owners : "", lent ? lent : "");
	autojson cJSON *copy = login_file_parse(file, held);
	login_file_remove_keys(file, copy, false);
	if (!has_text_not_in(copy, known))
		return true;
	autofree char *kept = home_path("state/workspaces/%s/old-logins/%s-%s", sandbox->workspace,
	                                file->provider, file->name);
	if (!file_replace(kept, held, FILE_SYNCED))
		return false;
	workspace_alert(sandbox->workspace,
	                "the sandbox held a login that differs from yours. It has been moved out, to "
	                "%s. If your own no longer works, log in again, or read that file and copy it "
	                "to %s. Otherwise delete it.",
	                kept, file->original);
	return true;
}

static bool remove_copy(const struct sandbox *sandbox, const struct login_file *file)
{
	autofree char *record =
	    home_path("state/workspaces/%s/lent/%s-%s", sandbox->workspace, file->provider, file->name);
	autofree char *lent = file_text(record), *held = beneath_read(sandbox->home, file->copy);
	if (!held || (!lent && !file->holds_tokens))
		return true;
	if (file->holds_tokens)
		return keep_if_newer(sandbox, file, held, lent) &&
		       beneath_write(sandbox->home, file->copy, NULL);

	/* The rest of the file is the agent's own. */
	autojson cJSON *copy = login_file_parse(file, held), *given = login_file_parse(file, lent);
	json_each (member, given)
		json_set(copy, member->string, NULL);
	autofree char *rest = given && json_first(copy) ? login_file_print(file, copy) : NULL;
	return beneath_write(sandbox->home, file->copy, rest);
}

/* A file, or the files in a directory. */
static void remove_backups(const char *home, const char *path)
{
	DIR *listing = fdopendir(beneath_open(home, path, O_RDONLY | O_DIRECTORY));
	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		unlinkat(dirfd(listing), entry->d_name, 0);
	if (listing)
		closedir(listing);
	else
		beneath_write(home, path, NULL);
}

void old_copies_remove(const struct sandbox *sandbox)
{
	autofree char *done = workspace_state(sandbox->workspace, "login/old-copies-removed");
	if (file_exists(done))
		return;
	autofree char *lock_path = home_path("state/login.lock");
	autoclose int lock = lock_wait(lock_path);
	if (file_exists(done))
		return;
	json_each (manifest, manifests(DRIVER_MANIFESTS))
		json_each (line, json_get(manifest, "login_file")) {
			autologin struct login_file file = login_file_of(manifest, line);
			if (!remove_copy(sandbox, &file))
				die(EX_TEMPFAIL, "cannot remove %s from %s: %s", file.copy, sandbox->home,
				    strerror(errno));
		}
	autostrings struct strings backups = {0};
	manifests_words(DRIVER_MANIFESTS, "backups", &backups);
	for (size_t i = 0; i < backups.count; i++)
		remove_backups(sandbox->home, backups.items[i]);
	autofree char *records = workspace_state(sandbox->workspace, "lent");
	tree_remove(records);
	if (!file_replace(done, "", FILE_UNSYNCED))
		die(EX_TEMPFAIL, "cannot write %s: %s", done, strerror(errno));
}
