#include "login.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "workspace/beneath.h"

#include <unistd.h>

static char *lent_path(const struct sandbox *sandbox, const cJSON *manifest, const char *name)
{
	return home_path("state/workspaces/%s/lent/%s-%s", sandbox->workspace, manifest->string, name);
}

static cJSON *object_from(const char *text)
{
	cJSON *value = text ? json_parse(text, strlen(text), NULL) : NULL;
	if (cJSON_IsObject(value))
		return value;
	cJSON_Delete(value);
	return NULL;
}

static bool is_token(const cJSON *field)
{
	autofree char *name = text_lower(xstrdup(field->string));
	return (strstr(name, "token") || strstr(name, "expire") || strstr(name, "refresh") ||
	        text_equal(name, "access")) &&
	       (cJSON_IsNumber(field) || (cJSON_IsString(field) && *field->valuestring));
}

/* Only tokens: any other field could name a command or an address for the owner's agent to use. */
static bool copy_tokens(cJSON *original, const cJSON *lent, const cJSON *copy)
{
	bool changed = false;
	json_each (theirs, copy) {
		cJSON *ours = cJSON_GetObjectItemCaseSensitive(original, theirs->string);
		const cJSON *before = cJSON_GetObjectItemCaseSensitive(lent, theirs->string);
		if (cJSON_IsObject(ours) && cJSON_IsObject(theirs)) {
			changed |= copy_tokens(ours, before, theirs);
		} else if (is_token(theirs) && cJSON_Compare(ours, before, true) && !cJSON_IsArray(ours) &&
		           !cJSON_IsObject(ours) && !cJSON_Compare(ours, theirs, true)) {
			json_set(original, theirs->string, json_copy(theirs));
			changed = true;
		}
	}
	return changed;
}

/* False if the copy holds a refresh that could not be saved, and so must be kept. */
static bool save_refresh(const struct login_file *file, cJSON *original, const char *lent,
                         const cJSON *copy)
{
	autojson cJSON *before = object_from(lent);
	if (!copy_tokens(original, before, copy))
		return true;
	autofree char *text = json_print(original);
	autofree char *target = realpath(file->original, NULL);
	if (target && file_replace(target, text, FILE_SYNCED))
		return true;
	log_warn("cannot save the refreshed login to %s: %s", file->original, strerror(errno));
	return false;
}

/* `into`, with the keys of `original` that the agent may have. Caller frees. */
static char *filtered(const struct login_file *file, const cJSON *original, const cJSON *into)
{
	autojson cJSON *result = into ? json_copy(into) : cJSON_CreateObject();
	json_each (field, into)
		if (text_in(field->string, file->only))
			json_set(result, field->string, NULL);
	json_each (field, original)
		if (file->only ? text_in(field->string, file->only)
		               : !file->except || !text_in(field->string, file->except))
			json_set(result, field->string, json_copy(field));
	return json_print(result);
}

static bool take_back(const struct sandbox *sandbox, const cJSON *manifest,
                      const struct login_file *file)
{
	autofree char *lent = lent_path(sandbox, manifest, file->name);
	return !file_exists(lent) || (beneath_write(sandbox->home, file->copy, NULL) && !unlink(lent));
}

static bool sync_file(const struct sandbox *sandbox, const struct login_file *file, bool starting)
{
	autofree char *offered = file_text(file->original);
	if (!offered)
		return errno == ENOENT && take_back(sandbox, sandbox->manifest, file);
	autofree char *lent_at = lent_path(sandbox, sandbox->manifest, file->name);
	autofree char *lent = file_text(lent_at);
	autofree char *held = beneath_read(sandbox->home, file->copy);
	autojson cJSON *original = object_from(offered);
	autojson cJSON *copy = object_from(held);
	if (file->holds_tokens || file->only || file->except) {
		if (!original) /* half written; another event will come when it is whole */
			return true;
		if (file->holds_tokens && !save_refresh(file, original, lent, copy))
			return true;
		replace(&offered, filtered(file, original, NULL));
	}

	/* While the agent runs it may be writing its copy, so replace that only with a change. */
	bool changed_by_owner = !text_equal(offered, lent);
	autojson cJSON *whole = object_from(offered);
	bool current = text_equal(offered, held) || cJSON_Compare(whole, copy, true);
	if (!current && (changed_by_owner || (starting && (file->holds_tokens || !held)))) {
		autofree char *text = file->only ? filtered(file, original, copy) : xstrdup(offered);
		if (!beneath_write(sandbox->home, file->copy, text))
			return false;
	}
	return !changed_by_owner || file_replace(lent_at, offered, FILE_SYNCED);
}

static void sync_all(const struct sandbox *sandbox, bool starting)
{
	const cJSON *lines = json_get(sandbox->manifest, "login_file");
	if (!lines || sandbox->shared)
		return;
	autofree char *lock_path = home_path("state/login.lock");
	autoclose int lock = lock_wait(lock_path);
	json_each (line, lines) {
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		autojson cJSON *content = starting && !file.holds_tokens ? login_file_read(&file) : NULL;
		if (starting && !file.holds_tokens)
			login_file_write(sandbox, &file, content);
		if (file.holds_tokens && !sync_file(sandbox, &file, starting))
			log_warn("cannot lend %s to the agent: %s", file.original, strerror(errno));
	}
}

void login_lend(const struct sandbox *sandbox)
{
	sync_all(sandbox, true);
	json_each (manifest, sandbox->shared ? manifests(DRIVER_MANIFESTS) : NULL)
		json_each (line, json_get(manifest, "login_file")) {
			autologin struct login_file file = login_file_of(manifest, line);
			login_file_write(sandbox, &file, NULL);
			if (!take_back(sandbox, manifest, &file))
				die(EX_TEMPFAIL, "cannot remove the owner's login from %s: %s", sandbox->home,
				    strerror(errno));
		}
}

void login_sync(const struct sandbox *sandbox)
{
	sync_all(sandbox, false);
}

void login_directories(const struct sandbox *sandbox, struct strings *directories)
{
	const char *own = manifest_value(sandbox->manifest, "directory");
	if (!own || sandbox->shared)
		return;
	autofree char *owners = provider_directory(sandbox->manifest);
	if (directory_make(owners)) /* the owner may yet log in */
		strings_add(directories, owners);
	if (beneath_make_directory(sandbox->home, own))
		strings_take(directories, format("%s/%s", sandbox->home, own));
}

bool login_has_file(const struct sandbox *sandbox, const char *name)
{
	json_each (line, json_get(sandbox->manifest, "login_file")) {
		autologin struct login_file file = login_file_of(sandbox->manifest, line);
		if (file.holds_tokens && text_equal(file.name, name))
			return true;
	}
	return false;
}
