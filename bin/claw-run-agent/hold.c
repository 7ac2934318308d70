#include "hold.h"

#include "admission.h"
#include "base/file/watch.h"
#include "base/log.h"
#include "base/process/alarm.h"
#include "base/text/text.h"
#include "driver/hold.h"
#include "driver/provider.h"
#include "hold_notice.h"
#include "lane.h"
#include "outcome.h"
#include "store/record/chat_command.h"
#include "store/settings/home.h"
#include "store/settings/schema.h"
#include "store/settings/settings.h"
#include "store/stage/stage.h"
#include "task/run_record.h"
#include "workspace/workspace.h"

static long long next_try; /* of the earliest hold that keeps a message, or 0 */
static int holds_seen;     /* how many were active when a message was last held, or 0 */

/* A script has its own ways to wait, and a message that is only in memory could be lost. */
static bool can_wait(const struct item *item)
{
	const cJSON *record = item->record;
	return json_true(record, "wait") ||
	       (item->path && (is_unattended(record) || !record_is_scripted(record)));
}

/* One that names its agent, or is a command about the agent's session, needs that very agent. */
static bool can_fall_back(const cJSON *record)
{
	struct chat_command command;
	return !json_get(record, "provider") && !json_get(record, "model") &&
	       !(chat_command_read(record, &command) &&
	         (command.for_agent || text_in(command.name, "compact consult")));
}

/* `name` is PROVIDER or PROVIDER:MODEL. False if there is none such, or it has no key here. */
static bool choose_named(struct agent_choice *agent, const cJSON *record, const struct grant *grant,
                         const char *name)
{
	autofree char *provider = schema_provider(name, strcspn(name, ":"));
	const char *colon = strchr(name, ':');
	agent_choose_other(agent, record, grant, provider, colon && colon[1] ? colon + 1 : NULL);
	autofree char *mistake = agent_choice_mistake(agent);
	if (mistake)
		log_warn("models.fallback: %s", mistake);
	return !mistake &&
	       !(workspace_is_shared(grant->workspace) && provider_lacks_guest_key(provider));
}

/* Moves `agent` to the first that is not held, if there is one. Adds the holds that it meets. */
static bool find_agent(struct agent_choice *agent, const cJSON *record, const struct grant *grant,
                       cJSON *holds)
{
	autostrings struct strings fallbacks = {0};
	for (size_t next = 0;;) {
		autojson cJSON *hold = hold_read(agent->provider, agent->model, grant->workspace);
		if (!hold_is_active(hold))
			return true;
		cJSON_AddItemToArray(holds, json_copy(hold));
		strings_add_once(&fallbacks, json_string(hold, "meanwhile"));
		json_each (name, setting("models.fallback"))
			strings_add_once(&fallbacks, name->valuestring);
		do {
			if (next == fallbacks.count || !can_fall_back(record))
				return false;
		} while (!choose_named(agent, record, grant, fallbacks.items[next++]));
	}
}

/* NULL if its agent or a fallback is free. Caller frees. */
static cJSON *blocking_holds(const cJSON *record, const struct grant *grant)
{
	autochoice struct agent_choice agent = agent_choose(record, grant);
	autojson cJSON *holds = cJSON_CreateArray();
	return find_agent(&agent, record, grant, holds) ? NULL : json_copy(holds);
}

/* A message that is unreadable, or has lost its grant, is let through for admit_turn to report. */
cJSON *holds_keeping(struct item *item, const char *workspace)
{
	if (!item_load(item) || !can_wait(item))
		return NULL;
	struct grant grant = authorize(item->record);
	if (grant.undecided || grant.role == ROLE_STRANGER || !text_equal(grant.workspace, workspace))
		return NULL;
	return blocking_holds(item->record, &grant);
}

static int count_active(void)
{
	autojson cJSON *holds = holds_active(NULL);
	return cJSON_GetArraySize(holds);
}

static void on_change(void *context)
{
	holds_review();
}

void holds_review_soon(void)
{
	static struct timer soon;
	timer_start(&soon, 0, on_change, NULL);
}

static void on_file_changed(void *context, const char *name, bool finished)
{
	holds_review_soon();
}

/* The watch is for the holds that another runner ends. It starts late, as watches are few. */
static void await_end(const cJSON *holds)
{
	static bool watching;
	autofree char *directory = home_path(HOLDS_DIRECTORY);
	if (!watching)
		watch_directory(directory, on_file_changed, NULL);
	watching = true;
	holds_seen = count_active();
	json_each (hold, holds) {
		long long until = json_integer(hold, "until");
		if (until && (!next_try || until < next_try))
			alarm_set(next_try = until, on_change);
	}
}

static void check(struct item *item, const char *workspace)
{
	autojson cJSON *holds = holds_keeping(item, workspace);
	if (holds && !item->held) {
		log_info("%s: held", record_id(item->record));
		struct grant grant = authorize(item->record);
		hold_notify(holds, item->record, &grant, NULL);
	}
	if (holds)
		await_end(holds);
	/* With -q, whoever waits keeps a runner going. In a pipeline, we are all that it has. */
	bool awaited = !item->path || (json_true(item->record, "wait") && !wiring.queued);
	item_set_held(item, !holds ? NOT_HELD : awaited ? HELD_AND_AWAITED : HELD);
}

void hold_check(struct item *item, const char *workspace)
{
	if (count_active())
		check(item, workspace);
}

static void check_and_unload(struct item *item, const char *workspace, void *context)
{
	check(item, workspace);
	item_unload(item);
}

void holds_review(void)
{
	if (!holds_seen && !count_active())
		return;
	do { /* again if a hold ended halfway, or later messages would pass earlier ones */
		holds_seen = 0;
		alarm_set(next_try = 0, on_change);
		lanes_each_waiting(check_and_unload, NULL);
	} while (next_try && next_try <= clock_now());
	lanes_schedule();
}

void hold_on_arrival(const cJSON *record, const struct grant *grant)
{
	int active = count_active();
	autojson cJSON *holds = !active ? NULL : blocking_holds(record, grant);
	bool from_owner = grant->role == ROLE_OWNER && record_is_live(record);
	bool changed = active < holds_seen; /* no event tells of a file that was removed */
	json_each (hold, holds) {
		/* One that only a script has met may have been mended long ago. */
		if (!json_get(hold, "until") && (from_owner || !json_true(hold, "notified"))) {
			json_set_number(hold, "until", (double)clock_now());
			changed |= hold_save(hold);
		}
	}
	if (changed)
		holds_review();
}

/* False if every agent is held. `options` then has the message's own. */
static bool fall_back(const cJSON *record, struct turn_options *options, cJSON *holds)
{
	if (find_agent(&options->agent, record, &options->grant, holds)) {
		options->fallback_for = xstrdup(json_string(json_first(holds), "provider"));
		return true;
	}
	agent_choice_free(&options->agent);
	options->agent = agent_choose(record, &options->grant);
	return false;
}

void hold_fall_back(const cJSON *record, struct turn_options *options)
{
	autojson cJSON *holds = cJSON_CreateArray();
	fall_back(record, options, holds);
}

bool hold_admit(struct item *item, struct turn_options *options)
{
	autojson cJSON *holds = cJSON_CreateArray();
	if (fall_back(item->record, options, holds)) {
		if (options->fallback_for)
			hold_notify(holds, item->record, &options->grant, &options->agent);
		return true;
	}
	if (can_wait(item)) { /* another runner has just made the hold */
		item_unclaim(item);
		lane_add(options->grant.workspace, item);
		return false;
	}
	const cJSON *own = json_first(holds);
	if (!json_get(own, "until")) /* only a try can tell whether the owner has mended it */
		return true;
	autofree char *why = hold_reason(own, &options->grant);
	outcome_fail(item, "quota", why, NULL, NULL, NULL);
	return false;
}

bool hold_can_retry(const struct item *item, const struct grant *grant)
{
	autojson cJSON *holds = blocking_holds(item->record, grant);
	return can_wait(item) || !holds;
}
