#include "task/usage.h"

#include "access/alert.h"
#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/settings/home.h"
#include "store/settings/settings.h"
#include "task/run_record.h"
#include "workspace/workspace.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define DAYS_KEPT 1100
#define DATE_LENGTH 10
#define SECTOR 512 /* a disk writes this much whole, or not at all */

static char *day_name(time_t instant)
{
	autofree char *iso = calendar_iso(NULL, instant);
	return format("%.*s.json", DATE_LENGTH, iso);
}

/* Today's figures, locked for as long as they are in scope. */
struct ledger {
	int lock;
	char *path;
	cJSON *day;
};

#define autoledger __attribute__((cleanup(ledger_close)))
static void ledger_close(struct ledger *ledger)
{
	close_indirect(&ledger->lock);
	free(ledger->path);
	cJSON_Delete(ledger->day);
}

static int lock_ledgers(void)
{
	autofree char *path = home_path("state/usage/.lock");
	return lock_wait(path);
}

static struct ledger ledger_open(void)
{
	autofree char *name = day_name(calendar_now());
	struct ledger ledger = {.lock = lock_ledgers(), .path = home_path("state/usage/%s", name)};
	if (!cJSON_IsObject(ledger.day = file_json(ledger.path))) {
		cJSON_Delete(ledger.day);
		ledger.day = cJSON_CreateObject();
	}
	return ledger;
}

/* Replacing a file waits for the disk, so one sector is padded with spaces and written in place. */
static void ledger_save(const struct ledger *ledger)
{
	autofree char *directory = path_parent(ledger->path);
	autofree char *json = json_print(ledger->day), *text = format("%-*s\n", SECTOR - 1, json);
	autoclose int fd = open(ledger->path, O_WRONLY | O_CLOEXEC);
	struct stat status;
	if (strlen(text) == SECTOR && fstat(fd, &status) == 0 && status.st_size == SECTOR &&
	    fd_write(fd, text, SECTOR))
		return;
	if (fd < 0)
		directory_prune(directory, (struct quota){.count = DAYS_KEPT - 1});
	if (!file_replace(ledger->path, text, FILE_UNSYNCED))
		log_warn("cannot write %s: %s", ledger->path, strerror(errno));
}

static cJSON *child_object(cJSON *parent, const char *key)
{
	if (!cJSON_IsObject(json_get(parent, key)))
		json_set(parent, key, cJSON_CreateObject());
	return json_get(parent, key);
}

void usage_add_turn(const cJSON *record, const cJSON *usage)
{
	static const char *const measures[] = {"input", "output", "cost"};
	const char *source =
	    is_unattended(record) ? json_text(record, "source") : record_channel(record);
	autoledger struct ledger ledger = ledger_open();
	cJSON *totals = child_object(child_object(ledger.day, "sources"), source);
	json_add_number(totals, "turns", 1);
	for (size_t i = 0; i < COUNT(measures); i++)
		json_add_number(totals, measures[i], MAX(json_number(usage, measures[i]), 0));
	ledger_save(&ledger);
}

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

bool usage_take_turn(const cJSON *record, const char *workspace)
{
	autoledger struct ledger ledger = ledger_open();
	if (!take_turn(child_object(ledger.day, "unattended"), record, workspace))
		return false;
	ledger_save(&ledger);
	return true;
}

long long usage_unattended_today(void)
{
	autoledger struct ledger ledger = ledger_open();
	return json_integer(ledger.day, "unattended.all");
}

bool usage_defer(const cJSON *record)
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

char *usage_cap_notice(void)
{
	autoledger struct ledger ledger = ledger_open();
	cJSON *spent = child_object(ledger.day, "unattended");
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

size_t usage_deferred_count(void)
{
	autofree char *directory = queue_path("deferred");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	return names.count;
}

void usage_release_deferred(bool (*commit)(const cJSON *record))
{
	autofree char *directory = queue_path("deferred");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	if (!names.count)
		return;
	autoledger struct ledger ledger = ledger_open();
	close_indirect(&ledger.lock); /* it is not saved: the runner does the real count */
	cJSON *spent = child_object(ledger.day, "unattended");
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

cJSON *usage_rows(long long days)
{
	autofree char *directory = home_path("state/usage");
	autofree char *before = day_name(calendar_now() - (days < 10000 ? days : 10000) * DAY_S);
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	autoclose int lock = lock_ledgers();
	cJSON *rows = cJSON_CreateArray();
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		autofree char *date = xstrndup(names.items[i], strcspn(names.items[i], "."));
		autojson cJSON *day = strcmp(names.items[i], before) > 0 ? file_json(path) : NULL;
		json_each (totals, json_get(day, "sources"))
			cJSON_AddItemToArray(
			    rows, json_make("{date: %s, source: %s, turns: %lld, input: %lld, output: %lld, "
			                    "cost: %f}",
			                    date, totals->string, json_integer(totals, "turns"),
			                    json_integer(totals, "input"), json_integer(totals, "output"),
			                    json_number(totals, "cost")));
	}
	return rows;
}
