#include "pin.h"

#include "access/policy.h"
#include "base/log.h"
#include "base/text/text.h"
#include "lane.h"
#include "outcome.h"

#include <errno.h>

void pin_record(cJSON *record, const struct grant *grant)
{
	if (grant->role == ROLE_OWNER && !json_get(record, "source"))
		json_set_string(record, "sentTo", grant->workspace);
}

static bool came_before(struct item *item, const struct item *command)
{
	return item->order < command->order && item_load(item) &&
	       record_same_chat(item->record, command->record);
}

struct pinning {
	const struct item *command;
	struct item **pinned;
	size_t count;
};

static void pin_if_earlier(struct item *item, const char *workspace, void *context)
{
	struct pinning *pinning = context;
	if (!came_before(item, pinning->command) || json_get(item->record, "sentTo") ||
	    !item_may_be_saved(item))
		return;
	struct grant grant = policy_decide(item->record);
	pin_record(item->record, &grant);
	if (json_get(item->record, "sentTo"))
		pinning->pinned[pinning->count++] = item;
}

void pin_waiting(const struct item *command)
{
	autofree struct item **pinned = items_array();
	lanes_each_waiting(pin_if_earlier, &(struct pinning){command, pinned, 0});
	if (!items_save(pinned))
		log_warn("%s: cannot keep the messages before it in their workspace: %s",
		         record_id(command->record), strerror(errno));
}

void pin_move_later(const struct item *command, const char *former)
{
	autofree struct item **items = lane_items(former);
	for (size_t i = 0; items[i]; i++) {
		struct item *item = items[i];
		if (item->order < command->order || !item_load(item) || json_get(item->record, "source"))
			continue;
		struct grant grant = policy_decide(item->record);
		if (grant.role == ROLE_OWNER && !text_equal(grant.workspace, former)) {
			lane_remove(former, item);
			lane_add(grant.workspace, item);
		}
	}
}

void pin_tell_of_waiting(const struct item *command, const char *former)
{
	struct grant now = policy_decide(command->record);
	autofree struct item **items = lane_items(former);
	size_t count = 0;
	for (size_t i = 0; items[i] && !text_equal(now.workspace, former); i++)
		count += came_before(items[i], command) && json_is(items[i]->record, "sentTo", former);
	autofree char *text =
	    format("%zu message%s that you sent before still wait%s in `%s`, and will run there.",
	           count, count == 1 ? "" : "s", count == 1 ? "s" : "", former);
	if (count)
		send_message(record_reply(command->record, text));
}
