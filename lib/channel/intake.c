#include "channel/intake.h"

#include "access/access.h"
#include "base/text/text.h"
#include "channel/health.h"
#include "channel/held.h"
#include "channel/join.h"
#include "store/queue/orphans.h"
#include "store/queue/seen.h"
#include "store/record/chat_command.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"

#define UNCLAIMED_KEPT 10

static struct strings unsynced; /* the ids of those that went straight through */
static cJSON *unclaimed;        /* the latest parts of albums that have not named the bot so far */

void intake_open(const struct receiver *receiver)
{
	unclaimed = cJSON_CreateArray();
	health_open(receiver->channel);
	access_open(receiver->channel);
	outbox_open(receiver->channel, BOUND_FOR_AGENT);
	outbox_reoffer();
	held_open(receiver);
	orphans_sweep_soon();
}

/* A slash command does not wait, unless it is the rest of a paste that only starts like one. */
static bool overtakes(const cJSON *record, bool continued, struct chat_command *command)
{
	return chat_command_read(record, command) && command->slash &&
	       !(continued && strchr(record_message(record), '\n'));
}

static bool must_wait(const cJSON *record, bool continued)
{
	if (json_is(record, "kind", "notice") || json_is(record, "kind", "button"))
		return false;
	struct chat_command command;
	return json_first(json_get(record, "fetch")) || json_string(record, "album") ||
	       json_true(record, "unfinished") ||
	       (held_blocks(record) && !overtakes(record, continued, &command));
}

static bool pass_on(const cJSON *record)
{
	autojson cJSON *plain = json_copy(record);
	join_unmark(plain);
	if (!outbox_add(plain))
		return false;
	strings_add(&unsynced, record_id(record));
	return true;
}

static void keep_unclaimed(const cJSON *record)
{
	if (!json_true(record, "group") || !json_string(record, "album"))
		return;
	cJSON_AddItemToArray(unclaimed, json_copy(record));
	if (cJSON_GetArraySize(unclaimed) > UNCLAIMED_KEPT)
		cJSON_DeleteItemFromArray(unclaimed, 0);
}

static bool claim_earlier_parts(const cJSON *record)
{
	for (cJSON *part = unclaimed->child, *next; part; part = next) {
		next = part->next;
		if (!held_same_album(part, record))
			continue;
		json_set(part, "addressed", cJSON_CreateTrue());
		if (!held_has(record_id(part)) && !text_equal(record_id(part), record_id(record)) &&
		    !held_add(part))
			return false;
		cJSON_Delete(cJSON_DetachItemViaPointer(unclaimed, part));
	}
	return true;
}

enum intake intake_offer(cJSON *record)
{
	const char *id = record_id(record);
	if (seen_has(SEEN_AS, id) || strings_have(&unsynced, id) || held_has(id))
		return INTAKE_TAKEN;
	/* In a group, only one part of a message names the bot. */
	bool continued = held_continued(record);
	if (continued && json_true(record, "group"))
		json_set(record, "addressed", cJSON_CreateTrue());
	if (access_admit(record) == ADMISSION_REFUSED) {
		keep_unclaimed(record);
		return INTAKE_IGNORED;
	}
	if (must_wait(record, continued) ? !claim_earlier_parts(record) || !held_add(record)
	                                 : !pass_on(record))
		return INTAKE_FAILED;
	struct chat_command command;
	/* A button is for the turn that showed it. */
	if (overtakes(record, continued, &command) && text_equal(command.name, "abort") &&
	    !json_get(record, "kind") && !json_get(record, "fetch"))
		held_abort(record);
	log_info("%s: received", record_id(record));
	return INTAKE_TAKEN;
}

bool intake_sync(void)
{
	if (!outbox_sync() || !held_sync())
		return false;
	/* A crash before this only repeats the record, and its consumer knows the id. */
	for (size_t i = 0; i < unsynced.count && !wiring.no_keep; i++)
		seen_note(SEEN_AS, unsynced.items[i]);
	strings_free(&unsynced);
	return true;
}

bool intake_store(const cJSON *batch, bool (*offer)(const cJSON *item), const cJSON **last)
{
	const cJSON *item = json_first(batch), *offered = NULL;
	for (; item && offer(item); item = item->next)
		offered = item;
	int refusal = errno;
	*last = NULL;
	if (!intake_sync())
		return false;
	*last = offered;
	errno = refusal;
	return !item;
}
