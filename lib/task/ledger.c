#include "task/ledger.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "store/settings/home.h"
#include "task/calendar.h"

#include <fcntl.h>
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

void ledger_close(struct ledger *ledger)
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

struct ledger ledger_open(void)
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
void ledger_save(const struct ledger *ledger)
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

cJSON *ledger_section(cJSON *parent, const char *key)
{
	if (!cJSON_IsObject(json_get(parent, key)))
		json_set(parent, key, cJSON_CreateObject());
	return json_get(parent, key);
}

cJSON *ledger_days(long long days)
{
	autofree char *directory = home_path("state/usage");
	autofree char *before = day_name(calendar_now() - (days < 10000 ? days : 10000) * DAY_S);
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	autoclose int lock = lock_ledgers();
	cJSON *by_date = cJSON_CreateObject();
	for (size_t i = 0; i < names.count; i++) {
		autofree char *path = format("%s/%s", directory, names.items[i]);
		autofree char *date = xstrndup(names.items[i], strcspn(names.items[i], "."));
		if (strcmp(names.items[i], before) > 0)
			json_set(by_date, date, file_json(path));
	}
	return by_date;
}
