#include "task/daily_cap.h"

#include "access/alert.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "task/ledger.h"
#include "task/run_record.h"
#include "workspace/workspace.h"

#include <unistd.h>

/* Shared workspaces, and deferred work, may each use half of the cap: the rest is for new work. */
static bool has_room(const cJSON *spent, bool shared, bool deferred)
{
	long long cap = setting_count("monitoring.daily_turns"), half = (cap + 1) / 2;
	return !cap ||
	       (json_integer(spent, "all") < cap && (!shared || json_integer(spent, "shared") < half) &&
	        (!deferred || json_integer(spent, "deferred") < half));
}

static bool take_turn(cJSON *spent, const cJSON *record, const char *workspace)
{
	bool shared = workspace_is_shared(workspace), deferred = json_true(record, "deferred");
	if (!has_room(spent, shared, deferred))
		return false;
	json_add_number(spent, "all", 1);
	json_add_number(spent, "shared", shared);
	json_add_number(spent, "deferred", deferred);
	return true;
}

bool daily_cap_take_turn(const cJSON *record, const char *workspace)
{
	autoledger struct ledger ledger = ledger_open();
	if (!take_turn(ledger_section(ledger.day, "unattended"), record, workspace))
		return false;
	ledger_save(&ledger);
	return true;
}

long long daily_cap_spent(void)
{
	autoledger struct ledger ledger = ledger_open();
	return json_integer(ledger.day, "unattended.all");
}

bool daily_cap_defer(const cJSON *record)
{
	autojson cJSON *later = json_copy(record);
	autofree char *unique = record_new_id();
	autofree char *id = format(DEFERRED_ID "%s", unique); /* the old one is marked as seen */
	json_set_string(later, "id", id);
	json_set(later, "deferred", cJSON_CreateTrue());
	autofree char *line = record_line(later);
	/* Tasks sort before injects, of which there may be a flood. */
	autofree char *path = home_path("queue/deferred/%s%016lld-%s.json",
	                                json_get(record, "task") ? "" : DEFERRED_INJECT,
	                                json_integer(record, "timestamp"), unique);
	return line && file_replace(path, line, FILE_SYNCED);
}

char *daily_cap_notice(void)
{
	autoledger struct ledger ledger = ledger_open();
	cJSON *spent = ledger_section(ledger.day, "unattended");
	/* The owner is told once when the shared half is spent, and once more when all is. */
	bool all_spent = !has_room(spent, false, false);
	const char *told = all_spent ? "told" : "told_of_guests";
	if (json_true(spent, told))
		return NULL;
	json_set(spent, told, cJSON_CreateTrue());
	ledger_save(&ledger);
	return format("%s the daily cap of %lld unattended turns (`monitoring.daily_turns`). What is "
	              "held back is kept, and runs after midnight or when you raise the cap. Your own "
	              "messages are not capped.",
	              all_spent ? "claw has reached" : "Shared workspaces have used their half of",
	              setting_count("monitoring.daily_turns"));
}

size_t daily_cap_deferred_count(void)
{
	autofree char *directory = queue_path("deferred");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	return names.count;
}

void daily_cap_release(bool (*commit)(const cJSON *record))
{
	autofree char *directory = queue_path("deferred");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	if (!names.count)
		return;
	autoledger struct ledger ledger = ledger_open();
	close_indirect(&ledger.lock); /* it is not saved: the runner does the real count */
	cJSON *spent = ledger_section(ledger.day, "unattended");
	for (size_t i = 0; i < names.count && has_room(spent, false, true); i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		autofree char *error = NULL;
		autojson cJSON *record = queue_read(path, &error);
		autofree char *workspace = is_unattended(record) ? unattended_workspace(record) : NULL;
		bool set_aside = error && failed_keep_file(path, "incoming", error);
		autojson cJSON *alert = set_aside ? alert_set_aside(error) : NULL;
		if (alert)
			commit(alert);
		else if (workspace && take_turn(spent, record, workspace) && commit(record))
			unlink(path);
	}
}
