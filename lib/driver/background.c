#include "driver/background.h"

#include "base/platform/orphans.h"
#include "base/text/text.h"
#include "driver/driver.h"

#define DESCRIPTION_UNITS 200
#define REPORTED_MAX 20
#define PROCESS_CHECK (2 * SECOND)

static cJSON *tasks; /* descriptions, by id */
static bool changed;
static struct strings processes, daemons; /* their command lines */
static struct timer next_check;

void background_task(const char *id, const char *description)
{
	if (!tasks)
		tasks = cJSON_CreateObject();
	const cJSON *known = json_member(tasks, id);
	changed |= !text_equal(cJSON_GetStringValue(known), description);
	json_set_string(tasks, id, description);
}

bool background_busy(void)
{
	return json_first(tasks);
}

static void add_to(cJSON *list, const char *description)
{
	autofree char *start = text_clip(description, DESCRIPTION_UNITS);
	autofree char *line = text_one_line(start);
	if (cJSON_GetArraySize(list) < REPORTED_MAX)
		cJSON_AddItemToArray(list, cJSON_CreateString(line));
}

void background_report(void)
{
	if (!changed)
		return;
	changed = false;
	cJSON *list = cJSON_CreateArray();
	json_each (task, tasks)
		add_to(list, task->valuestring);
	for (size_t i = 0; i < processes.count; i++)
		add_to(list, processes.items[i]);
	cJSON *detached = daemons.count ? cJSON_CreateArray() : NULL;
	for (size_t i = 0; i < daemons.count; i++)
		add_to(detached, daemons.items[i]);
	driver_emit(json_make("{type: background, tasks: %p, detached: %p}", list, detached));
}

static void check_again(void *context)
{
	background_find_processes();
}

static void update(struct strings *list, struct strings found)
{
	changed |= found.count != list->count;
	for (size_t i = 0; i < found.count && !changed; i++)
		changed = !text_equal(found.items[i], list->items[i]);
	strings_free(list);
	*list = found;
}

/* No agent reports a command that it ran with `&`, so poll for as long as one is running. */
void background_find_processes(void)
{
	const struct child *agent = driver_agent();
	if (!agent || agent->ending)
		return;
	struct strings found = {0}, found_daemons = {0};
	platform_list_orphans(agent->pid, &found, &found_daemons);
	update(&processes, found);
	update(&daemons, found_daemons);
	if (processes.count || daemons.count)
		timer_start(&next_check, PROCESS_CHECK, check_again, NULL);
	background_report();
}

void background_lost(void)
{
	if (json_first(tasks) || processes.count || daemons.count)
		driver_emit(json_make("{type: background, tasks: [], lost: true}"));
	cJSON_Delete(tasks);
	tasks = NULL;
	strings_free(&processes);
	strings_free(&daemons);
}
