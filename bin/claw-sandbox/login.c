#include "login.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "driver/environment.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "workspace/beneath.h"

#include <unistd.h>

struct loan {
	const struct login_file *file;
	const char *home;
	char *original, *copy, *lent; /* paths; the copy's is relative to the home */
};

static void loan_free(struct loan *loan)
{
	free(loan->original);
	free(loan->copy);
	free(loan->lent);
}

#define autoloan __attribute__((cleanup(loan_free)))
static struct loan loan_of(const struct sandbox *sandbox, const struct provider *provider,
                           const struct login_file *file)
{
	bool in_home = file->beside && !environment_of_owner(provider->directory_variable);
	autofree char *directory = in_home ? path_expand("~") : provider_directory(provider);
	return (struct loan){file, sandbox->home, format("%s/%s", directory, file->name),
	                     format("%s/%s", file->beside ? "." : provider->directory, file->name),
	                     home_path("state/workspaces/%s/lent/%s-%s", sandbox->workspace,
	                               provider->name, file->name)};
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

/* Any other field could name a command or an address for the owner's own agent to use. */
static bool adopt_tokens(cJSON *original, const cJSON *lent, const cJSON *copy)
{
	bool changed = false;
	json_each (theirs, copy) {
		cJSON *ours = cJSON_GetObjectItemCaseSensitive(original, theirs->string);
		const cJSON *before = cJSON_GetObjectItemCaseSensitive(lent, theirs->string);
		if (cJSON_IsObject(ours) && cJSON_IsObject(theirs)) {
			changed |= adopt_tokens(ours, before, theirs);
		} else if (is_token(theirs) && cJSON_Compare(ours, before, true) && !cJSON_IsArray(ours) &&
		           !cJSON_IsObject(ours) && !cJSON_Compare(ours, theirs, true)) {
			json_set(original, theirs->string, json_copy(theirs));
			changed = true;
		}
	}
	return changed;
}

/* False if the copy holds a refresh that could not be saved, and so must be kept. */
static bool save_refresh(const struct loan *loan, cJSON *original, const char *lent,
                         const cJSON *copy)
{
	autojson cJSON *before = object_from(lent);
	if (!adopt_tokens(original, before, copy))
		return true;
	autofree char *text = json_print(original);
	autofree char *target = realpath(loan->original, NULL);
	if (target && file_replace(target, text, FILE_SYNCED))
		return true;
	log_warn("cannot save the refreshed login to %s: %s", loan->original, strerror(errno));
	return false;
}

/* `into`, with the keys of `original` that the agent may have. Caller frees. */
static char *share_of(const struct login_file *file, const cJSON *original, const cJSON *into)
{
	autojson cJSON *share = into ? json_copy(into) : cJSON_CreateObject();
	json_each (field, into)
		if (text_in(field->string, file->only))
			json_set(share, field->string, NULL);
	json_each (field, original)
		if (file->only ? text_in(field->string, file->only)
		               : !file->but_not || !text_in(field->string, file->but_not))
			json_set(share, field->string, json_copy(field));
	return json_print(share);
}

static bool take_back(const struct loan *loan)
{
	return !file_exists(loan->lent) ||
	       (beneath_write(loan->home, loan->copy, NULL) && unlink(loan->lent) == 0);
}

static bool exchange(const struct loan *loan, bool starting)
{
	const struct login_file *file = loan->file;
	autofree char *offered = file_text(loan->original);
	if (!offered)
		return errno == ENOENT && take_back(loan);
	autofree char *lent = file_text(loan->lent);
	autofree char *held = beneath_read(loan->home, loan->copy);
	autojson cJSON *original = object_from(offered);
	autojson cJSON *copy = object_from(held);
	if (file->holds_tokens || file->only) {
		if (!original) /* half written; we will hear when it is whole */
			return true;
		if (file->holds_tokens && !save_refresh(loan, original, lent, copy))
			return true;
		replace(&offered, share_of(file, original, NULL));
	}

	/* While the agent runs it may be writing its copy, so only news replaces that. */
	bool news = !text_equal(offered, lent);
	autojson cJSON *whole = object_from(offered);
	bool current = text_equal(offered, held) || cJSON_Compare(whole, copy, true);
	if (!current && (news || (starting && (file->holds_tokens || !held)))) {
		autofree char *text = file->only ? share_of(file, original, copy) : xstrdup(offered);
		if (!beneath_write(loan->home, loan->copy, text))
			return false;
	}
	return !news || file_replace(loan->lent, offered, FILE_SYNCED);
}

static void exchange_all(const struct sandbox *sandbox, bool starting)
{
	const struct provider *provider = provider_find(sandbox->provider);
	if (!provider || sandbox->shared)
		return;
	autofree char *lock_path = home_path("state/login.lock");
	autoclose int lock = lock_wait(lock_path);
	for (const struct login_file *file = provider->files; file->name; file++) {
		autoloan struct loan loan = loan_of(sandbox, provider, file);
		if ((starting || file->holds_tokens) && !exchange(&loan, starting))
			log_warn("cannot lend %s to the agent: %s", loan.original, strerror(errno));
	}
}

void login_lend(const struct sandbox *sandbox)
{
	exchange_all(sandbox, true);
	for (const struct provider *provider = providers; sandbox->shared && provider->name; provider++)
		for (const struct login_file *file = provider->files; file->name; file++) {
			autoloan struct loan loan = loan_of(sandbox, provider, file);
			if (!take_back(&loan))
				die(EX_TEMPFAIL, "cannot remove the owner's login from %s: %s", sandbox->home,
				    strerror(errno));
		}
}

void login_exchange(const struct sandbox *sandbox)
{
	exchange_all(sandbox, false);
}

void login_directories(const struct sandbox *sandbox, struct strings *directories)
{
	const struct provider *provider = provider_find(sandbox->provider);
	if (!provider || sandbox->shared)
		return;
	autofree char *owners = provider_directory(provider);
	if (directory_make(owners)) /* the owner may yet log in */
		strings_add(directories, owners);
	if (beneath_make_directory(sandbox->home, provider->directory))
		strings_take(directories, format("%s/%s", sandbox->home, provider->directory));
}

bool login_has_file(const struct sandbox *sandbox, const char *name)
{
	const struct provider *provider = provider_find(sandbox->provider);
	return provider && text_equal(name, provider->files[0].name);
}
