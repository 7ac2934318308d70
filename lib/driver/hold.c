#include "driver/hold.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/log.h"
#include "base/process/clock.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "driver/provider.h"
#include "store/settings/home.h"
#include "task/calendar.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <unistd.h>

cJSON *hold_new(const char *provider, const char *model, const char *workspace)
{
	return json_make("{provider: %s, model: %s, workspace: %s}", provider, model,
	                 workspace_is_shared(workspace) ? workspace : NULL);
}

static char *path_of(const cJSON *hold)
{
	autobuf struct buf name = {0};
	buf_puts(&name, json_text(hold, "provider"));
	if (json_get(hold, "model"))
		buf_printf(&name, ".%s", json_text(hold, "model"));
	if (json_get(hold, "workspace"))
		buf_printf(&name, ".in.%s", json_text(hold, "workspace"));
	autofree char *file = text_file_name(buf_text(&name));
	return home_path(HOLDS_DIRECTORY "/%s.json", file);
}

static cJSON *read_file(const char *path)
{
	cJSON *hold = file_json(path);
	if (json_string(hold, "provider"))
		return hold;
	cJSON_Delete(hold);
	return NULL;
}

cJSON *hold_read(const char *provider, const char *model, const char *workspace)
{
	autojson cJSON *wanted = hold_new(provider, model, workspace);
	autofree char *path = path_of(wanted);
	return read_file(path);
}

cJSON *holds_read(void)
{
	autofree char *directory = home_path(HOLDS_DIRECTORY);
	autostrings struct strings names = {0};
	cJSON *holds = cJSON_CreateArray();
	directory_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		cJSON_AddItemToArray(holds, read_file(path));
	}
	return holds;
}

cJSON *holds_active(const char *provider)
{
	autojson cJSON *all = holds_read();
	cJSON *holds = cJSON_CreateArray();
	json_each (hold, all)
		if (hold_is_active(hold) && (!provider || json_is(hold, "provider", provider)))
			cJSON_AddItemToArray(holds, json_copy(hold));
	return holds;
}

bool hold_save(const cJSON *hold)
{
	autofree char *path = path_of(hold), *text = secret_mask(json_print(hold));
	autofree char *line = format("%s\n", text);
	bool saved = file_replace(path, line, FILE_SYNCED);
	if (!saved)
		log_warn("cannot write %s: %s", path, strerror(errno));
	return saved;
}

void hold_remove(const cJSON *hold)
{
	autofree char *path = path_of(hold);
	unlink(path);
}

void holds_request_review(void)
{
	autojson cJSON *holds = holds_active(NULL);
	autofree char *path = home_path(HOLDS_DIRECTORY "/.review");
	if (json_first(holds))
		file_replace(path, "", FILE_UNSYNCED);
}

bool hold_is_active(const cJSON *hold)
{
	return hold && (!json_get(hold, "until") || json_integer(hold, "until") > clock_now());
}

static char *limit_in_words(const cJSON *hold)
{
	long long until = json_integer(hold, "until");
	autofree char *when = calendar_readable(NULL, (time_t)(until / SECOND));
	autofree char *span = clock_span(until - clock_now());
	return json_get(hold, "resets")
	           ? format("has reached its usage limit until %s (in %s)", when, span)
	           : format("has reached a limit with no known end; the next try is in %s", span);
}

char *hold_explain(const cJSON *hold)
{
	autobuf struct buf who = {0};
	buf_puts(&who, provider_title(json_text(hold, "provider")));
	if (json_get(hold, "model"))
		buf_printf(&who, " (%s)", json_text(hold, "model"));
	if (json_get(hold, "workspace"))
		buf_printf(&who, " in the shared workspace %s", json_text(hold, "workspace"));
	autofree char *limit = limit_in_words(hold);
	return format("%s %s.", buf_text(&who),
	              json_is(hold, "cause", "login")     ? "is not logged in"
	              : json_is(hold, "cause", "credit")  ? "has no credit left"
	              : json_is(hold, "cause", "missing") ? "is not installed"
	                                                  : limit);
}
