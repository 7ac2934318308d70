#include "channel/intake.h"

#include "access/access.h"
#include "base/text/text.h"
#include "channel/content.h"
#include "channel/health.h"
#include "channel/held.h"
#include "channel/join.h"
#include "channel/recent.h"
#include "store/queue/orphans.h"
#include "store/queue/seen.h"
#include "store/record/chat_command.h"
#include "store/record/command_lookup.h"
#include "store/stage/outbox.h"
#include "store/stage/stage.h"

#define UNADDRESSED_KEPT 10
#define FRESH_EDIT HOUR /* an older message may have been answered, and its id forgotten */

static struct strings unsynced; /* ids that went straight to the outbox since the last sync */

/* In a group, the words that mention the bot may follow forwards or parts of an album: these. */
static cJSON *unaddressed;

void intake_open(const char *channel, downloader *download, long long file_limit)
{
	unaddressed = cJSON_CreateArray();
	health_open(channel);
	access_open(channel);
	outbox_open(channel, BOUND_FOR_AGENT);
	outbox_reoffer();
	downloads_open(download, file_limit);
	held_open(channel);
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
	       json_true(record, "unfinished") || json_true(record, "forwarded") ||
	       json_get(record, "omitted") || (json_true(record, "introduces") && is_comment(record)) ||
	       (held_blocks(record) && !overtakes(record, continued, &command));
}

static bool pass_on(const cJSON *record)
{
	autojson cJSON *plain = json_copy(record);
	join_strip_fields(plain);
	if (!outbox_add(plain))
		return false;
	strings_add(&unsynced, record_id(record));
	return true;
}

static void keep_unaddressed(const cJSON *record)
{
	if (!json_true(record, "group") || json_get(record, "kind") ||
	    !(json_string(record, "album") || json_true(record, "forwarded")))
		return;
	cJSON_AddItemToArray(unaddressed, json_copy(record));
	if (cJSON_GetArraySize(unaddressed) > UNADDRESSED_KEPT)
		cJSON_DeleteItemFromArray(unaddressed, 0);
}

static bool hold_earlier_parts(const cJSON *record)
{
	json_each_removable (part, unaddressed) {
		bool commented =
		    json_true(part, "forwarded") && is_comment(record) && written_together(part, record);
		if (!commented && (json_get(record, "kind") || !held_same_album(part, record)))
			continue;
		content_set_addressed(part);
		if (!held_has(record_id(part)) && !text_equal(record_id(part), record_id(record)) &&
		    !held_add(part))
			return false;
		json_remove(unaddressed, part);
	}
	return true;
}

static bool was_taken(const char *id)
{
	return seen_has(SEEN_RECEIVED, id) || strings_have(&unsynced, id) || held_has(id);
}

/*
 * Makes the record an amendment to the message that was edited. If that was never taken, as when
 * the edit adds the bot's name, it stays a message. False if the edit changes nothing: platforms
 * also report a reaction or a link's preview as one.
 */
static bool read_edit(cJSON *record, uint64_t fingerprint)
{
	long long edited = json_integer(record, "edited");
	autofree char *original = xstrdup(record_id(record));
	const uint64_t *before = recent_find(original);
	bool taken = before || was_taken(original);
	if (before && *before == fingerprint)
		return false;
	if (!taken && edited - json_integer(record, "timestamp") < FRESH_EDIT)
		return true;
	autofree char *id =
	    format("%s-edit-%lld-%016llx", original, edited, (unsigned long long)fingerprint);
	json_set_string(record, "id", id);
	json_set_string(record, "amends", original);
	json_set_number(record, "timestamp", (double)edited);
	json_set(record, "album", NULL);
	json_set(record, "unfinished", NULL);
	if (!json_get(record, "kind"))
		json_set_string(record, "kind", "edit");
	if (taken)
		content_set_addressed(record);
	return true;
}

/* claw's own commands must not wait for a quote's files, and only /retry reads its words. */
static void drop_quote_of_command(cJSON *record)
{
	struct chat_command command;
	if (!json_get(record, "quote") || record_has_own(record, "fetch") ||
	    !chat_command_read(record, &command) || command.ambiguous)
		return;
	autojson cJSON *file = command.slash ? command_find(command.name) : NULL;
	if (!file && command.slash)
		return;
	cJSON *quote = json_is(file, "name", "retry") ? json_copy(json_get(record, "quote")) : NULL;
	join_drop_quoted(record);
	json_set(record, "quote", quote);
}

enum intake intake_offer(cJSON *record)
{
	uint64_t fingerprint = recent_fingerprint(record);
	if ((json_get(record, "edited") && !read_edit(record, fingerprint)) ||
	    was_taken(record_id(record)))
		return INTAKE_TAKEN;
	if (json_true(record, "forwarded") && !json_get(record, "kind"))
		json_set_string(record, "amends", recent_comment_on(record));
	/* Only one part of a long text or an album names the bot, or only a forward's comment. */
	bool continued = held_continued(record);
	if (continued || (json_get(record, "amends") && !json_get(record, "kind")))
		content_set_addressed(record);
	if (!access_admit(record)) {
		keep_unaddressed(record);
		return INTAKE_IGNORED;
	}
	drop_quote_of_command(record);
	if (!hold_earlier_parts(record) ||
	    !(must_wait(record, continued) ? held_add(record) : pass_on(record)))
		return INTAKE_FAILED;
	recent_add(record, fingerprint);
	struct chat_command command;
	/* A stop button is for the turn that showed it, so it cancels no download. */
	if (overtakes(record, continued, &command) && command_is(command.name, "abort") &&
	    !json_get(record, "kind") && !json_first(json_get(record, "fetch")))
		held_abort(record);
	log_info("%s: received", record_id(record));
	return INTAKE_TAKEN;
}

bool intake_sync(void)
{
	if (!outbox_sync() || !held_sync())
		return false;
	/* A crash before this only repeats the record, and the runner drops a repeated id. */
	for (size_t i = 0; i < unsynced.count && !wiring.no_keep; i++)
		seen_note(SEEN_RECEIVED, unsynced.items[i]);
	strings_free(&unsynced);
	return true;
}

bool intake_store_batch(const cJSON *batch, bool (*offer)(const cJSON *item), const cJSON **last)
{
	const cJSON *item = json_first(batch), *offered = NULL;
	for (; item && offer(item); item = item->next)
		offered = item;
	int error = errno;
	*last = NULL;
	if (!intake_sync())
		return false;
	*last = offered;
	errno = error;
	return !item;
}
