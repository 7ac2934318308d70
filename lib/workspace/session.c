#include "workspace/session.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/latest.h"
#include "base/file/lock.h"
#include "base/platform/platform.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "workspace/exchanges.h"
#include "workspace/open_plan.h"
#include "workspace/workspace.h"

#include <errno.h>
#include <unistd.h>

#define SESSIONS_LISTED 200 /* older ones are forgotten, unless they have a name */

char *session_topic(const cJSON *record)
{
	if (!json_get(record, "threadId") && !json_get(record, "parentId"))
		return NULL;
	autofree char *chat = record_chat(record);
	return text_digest("%s %s", chat, json_text(record, "threadId"));
}

void session_topics(const char *workspace, struct strings *topics)
{
	autofree char *directory = workspace_state(workspace, "sessions");
	autostrings struct strings files = {0};
	directory_list(directory, &files);
	for (size_t i = 0; i < files.count; i++) {
		const char *dot = strrchr(files.items[i], '.');
		if (dot && !strings_have(topics, dot + 1))
			strings_add(topics, dot + 1);
	}
}

static char *ref_path(const struct session *session)
{
	autofree char *file = format("sessions/%s%s%s", session->provider, session->topic ? "." : "",
	                             session->topic ? session->topic : "");
	return workspace_state(session->workspace, file);
}

static char *read_ref(const struct session *session)
{
	autofree char *path = ref_path(session);
	char *ref = file_text(path);
	return ref ? ref : format("new %s", session->topic ? session->topic : "");
}

struct session session_current(const char *workspace, const char *provider, const char *topic)
{
	struct session session = {xstrdup(workspace), xstrdup(provider), xstrdup(topic), NULL};
	session.ref = read_ref(&session);
	return session;
}

void session_free(struct session *session)
{
	free(session->workspace);
	free(session->provider);
	free(session->topic);
	free(session->ref);
	*session = (struct session){0};
}

const char *session_id(const struct session *session)
{
	/* The agent chose it, and it will go into an argv and a path. */
	return text_is_name(session->ref) ? session->ref : NULL;
}

/* The runner and a command may both be about to save one. Returns the descriptor to close. */
static int lock_refs(const struct session *session)
{
	autofree char *path = workspace_state(session->workspace, "sessions/.lock");
	return lock_wait(path);
}

static bool save_ref(struct session *session, const char *id)
{
	autofree char *path = ref_path(session);
	autofree char *unique = record_new_id();
	replace(&session->ref, id ? xstrdup(id) : format("new %s", unique));
	autofree char *line = format("%s\n", session->ref);
	return file_replace(path, line, FILE_SYNCED);
}

bool session_switch(struct session *session, const char *id)
{
	exchanges_forget(session->workspace, session->topic); /* it is another conversation now */
	open_plan_save(session->workspace, session->topic, NULL);
	autoclose int lock = lock_refs(session);
	return save_ref(session, id);
}

static char *known_path(const struct session *session, const char *suffix)
{
	autofree char *file = format("known/%s%s", session->provider, suffix);
	return workspace_state(session->workspace, file);
}

bool session_started(struct session *session, const char *id)
{
	autoclose int lock = lock_refs(session);
	autofree char *now = read_ref(session);
	if (!text_equal(now, session->ref) || text_equal(now, id))
		return true;
	autofree char *name = session_id(session) ? NULL : session_get_name(session);
	autofree char *known = known_path(session, "");
	directory_prune(known, (struct quota){.count = SESSIONS_LISTED});
	return save_ref(session, id) && (!name || session_set_name(session, name));
}

/* NULL for a session that has no id yet. */
static char *info_path(const struct session *session, const char *id)
{
	autofree char *directory = known_path(session, "");
	return id ? format("%s/%s", directory, id) : NULL;
}

static cJSON *read_info(const char *path)
{
	autojson cJSON *latest = path ? latest_read(path, 1) : NULL;
	return json_first(latest) ? cJSON_DetachItemFromArray(latest, 0) : cJSON_CreateObject();
}

cJSON *session_info(const struct session *session)
{
	autofree char *path = info_path(session, session_id(session));
	return read_info(path);
}

void session_save_info(const struct session *session, const cJSON *info)
{
	if (!session_id(session))
		return;
	autofree char *path = info_path(session, session_id(session));
	autofree char *text = secret_mask(json_print(info));
	latest_add(path, text, 1);
}

long long session_last_used(const struct session *session)
{
	autofree char *path = info_path(session, session_id(session));
	struct stat status;
	if (!path)
		return 0;
	return stat(path, &status) ? 1 : platform_modified(&status); /* 1: in its first turn */
}

void session_forget(const struct session *session)
{
	autofree char *path = info_path(session, session_id(session));
	if (path)
		unlink(path);
	session_set_name(session, NULL);
}

/* The sessions' names, by ref. */
static cJSON *read_names(const struct session *session)
{
	autofree char *path = known_path(session, ".names");
	autojson cJSON *names = file_json(path);
	return cJSON_IsObject(names) ? json_copy(names) : cJSON_CreateObject();
}

bool session_set_name(const struct session *session, const char *name)
{
	autofree char *path = known_path(session, ".names"), *lock_path = known_path(session, ".lock");
	autoclose int lock = lock_wait(lock_path);
	autojson cJSON *old = file_json(path);
	if (!old && file_error_is_transient(errno)) /* or all the other names would be lost */
		return false;
	autojson cJSON *names = cJSON_CreateObject();
	json_each (entry, old)
		if (entry->string && entry->valuestring &&
		    (!name || strcasecmp(entry->valuestring, name) != 0))
			json_set_string(names, entry->string, entry->valuestring);
	json_set_string(names, session->ref, name);
	return file_replace_json(path, names, FILE_SYNCED);
}

static const char *name_of(const cJSON *names, const char *ref)
{
	return cJSON_GetStringValue(json_member(names, ref));
}

char *session_get_name(const struct session *session)
{
	autojson cJSON *names = read_names(session);
	return xstrdup(name_of(names, session->ref));
}

cJSON *session_list(const struct session *session)
{
	autofree char *known = known_path(session, "");
	autojson cJSON *names = read_names(session);
	autostrings struct strings ids = {0};
	autostrings struct strings by_time = {0};
	directory_list(known, &ids);
	json_each (entry, names)
		if (text_is_name(entry->string) && !strings_have(&ids, entry->string))
			strings_add(&ids, entry->string);
	for (size_t i = 0; i < ids.count; i++) {
		autofree char *path = info_path(session, ids.items[i]);
		struct stat status = {0};
		stat(path, &status);
		strings_take(&by_time, format("%016lld %s", platform_modified(&status), ids.items[i]));
	}
	strings_sort(&by_time);

	cJSON *list = cJSON_CreateArray();
	for (size_t i = by_time.count; i-- > 0;) {
		char *id;
		long long at = strtoll(by_time.items[i], &id, 10) / 1000;
		autofree char *path = info_path(session, ++id);
		autojson cJSON *info = read_info(path);
		cJSON_AddItemToArray(list, json_make("{id: %s, name: %s, opening: %s, at: %lld}", id,
		                                     name_of(names, id), json_text(info, "opening"), at));
	}
	return list;
}
