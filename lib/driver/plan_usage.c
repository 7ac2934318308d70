#include "driver/plan_usage.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/clock.h"
#include "store/settings/home.h"

#define PLANS_DIRECTORY "state/plan-usage"

void plan_usage_save(const char *provider, const cJSON *windows)
{
	autofree char *path = home_path(PLANS_DIRECTORY "/%s", provider);
	if (cJSON_IsArray(windows))
		file_replace_json(path, windows, FILE_UNSYNCED);
}

cJSON *plan_usage_read(void)
{
	autofree char *directory = home_path(PLANS_DIRECTORY);
	autostrings struct strings providers = {0};
	cJSON *plans = cJSON_CreateObject();
	directory_list(directory, &providers);
	for (size_t i = 0; i < providers.count; i++) {
		autofree char *path = format("%s/%s", directory, providers.items[i]);
		autojson cJSON *windows = file_json(path), *current = cJSON_CreateArray();
		json_each (window, windows)
			if (json_integer(window, "resets") > clock_now())
				cJSON_AddItemToArray(current, json_copy(window));
		if (json_first(current))
			json_set(plans, providers.items[i], json_copy(current));
	}
	return plans;
}
