#include "outcome.h"

#include "access/alert.h"
#include "access/limit.h"
#include "access/policy.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/queue/failed.h"
#include "store/record/attachment.h"
#include "store/stage/inbox.h"
#include "store/stage/outbox.h"
#include "task/run_record.h"
#include "task/usage.h"
#include "unattended.h"
#include "workspace/workspace.h"

#define QUOTED_UNITS 500

struct pending_claim {
	struct item *item;
	struct grant grant;
	item_handler *handle;
	struct timer retry;
};

static void try_claim(void *context)
{
	struct pending_claim *pending = context;
	enum claim claim = item_claim(pending->item, true);
	if (claim == CLAIM_LATER) {
		timer_start(&pending->retry, SECOND, try_claim, pending);
		return;
	}
	if (claim == CLAIM_OURS)
		pending->handle(pending->item, &pending->grant);
	free(pending);
}

void claim_and_handle(struct item *item, const struct grant *grant, item_handler *handle)
{
	struct pending_claim *pending = xcalloc(sizeof *pending);
	*pending = (struct pending_claim){.item = item, .grant = *grant, .handle = handle};
	try_claim(pending);
}

static void remove_item(struct item *item, bool durable)
{
	autojson cJSON *files = json_make("{files: %p}", json_copy(json_get(item->record, "files")));
	item_finish(item, durable);
	attachments_remove(files);
}

void outcome_none(struct item *item)
{
	remove_item(item, true);
}

void outcome_postpone(struct item *item, const struct grant *grant)
{
	log_warn("%s: %s, as %s%s", record_id(item->record), item->path ? "waits" : "dropped",
	         grant->refusal, access_owner_channel(NULL) ? "" : ", and no channel has an owner");
	inbox_set_status(EX_CONFIG);
	inbox_postpone(item);
}

void outcome_refuse(struct item *item, const struct grant *grant)
{
	static struct limit alerts = {.each = 1, .in_all = 100, .window = 10 * MINUTE};
	if (item->path && !failed_keep(item->record, "incoming", grant->refusal)) {
		outcome_postpone(item, grant);
		return;
	}
	autofree char *text =
	    format("A message was not run: %s. It is kept in queue/failed, with any more like it. To "
	           "run them, mend the settings and use `claw queue retry`.",
	           grant->refusal);
	if (item->path && limit_count(&alerts, grant->refusal) == LIMIT_WITHIN)
		send_message(alert_new(NULL, text));
	item_finish(item, true);
}

struct pending_commit {
	struct item *item;
	callback *done;
	void *context;
};

static void on_committed(void *context)
{
	autofree struct pending_commit *pending = context;
	/*
	 * No sync is needed. If a power loss brings the file back, its "interrupted" notice has the
	 * same id as this outcome, and is dropped as a duplicate.
	 */
	remove_item(pending->item, false);
	if (pending->done)
		pending->done(pending->context);
}

void outcome_commit(struct item *item, cJSON *outcome, callback *done, void *context)
{
	struct pending_commit *pending = xcalloc(sizeof *pending);
	*pending = (struct pending_commit){item, done, context};
	if (!json_get(outcome, "error"))
		log_info("%s: answered", record_id(item->record));
	outbox_commit(outcome, on_committed, pending);
}

void outcome_reply(struct item *item, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	outcome_commit(item, record_outcome(item->record, text), NULL, NULL);
}

const char *error_hide_from_guests(const cJSON *record, const char *why)
{
	struct grant grant = policy_decide(record);
	if (!grant.group && grant.role != ROLE_GUEST)
		return why;
	workspace_alert(grant.workspace, "%s", why);
	return "The agent cannot answer now. Its owner has been told.";
}

void outcome_fail(struct item *item, const char *error, const char *why, cJSON *buttons,
                  callback *done, void *context)
{
	log_info("%s: failed: %s", record_id(item->record), why);
	bool kept = item->path && failed_keep(item->record, "incoming", why);
	autofree char *quote = text_quote(record_message(item->record), QUOTED_UNITS);
	autofree char *digest = record_digest(item->record);
	/* With the digest, a /retry in reply to this can tell which message is meant. */
	autofree char *advice = format("\n\nSend /retry to run it again. (ID %s)", digest);
	const char *shown =
	    text_in(error, "timeout interrupted") ? why : error_hide_from_guests(item->record, why);
	autofree char *text = format("%s\n\n%s%s", shown, quote, kept ? advice : "");
	cJSON *outcome = record_outcome(item->record, text);
	json_set_string(outcome, "error", error);
	json_set(outcome, "buttons", buttons);
	if (kept && !record_is_scripted(item->record))
		record_add_button(outcome, "Retry", "/retry %s", digest);
	cJSON *notice = count_turn(item->record, error, why, NULL);
	if (kept) /* the files now belong to the copy in queue/failed */
		json_set(item->record, "files", NULL);
	outcome_commit(item, outcome, done, context);
	send_message(notice);
}

void outcome_interrupted(struct item *item, const char *why)
{
	outcome_fail(item, "interrupted", why, NULL, NULL, NULL);
}

bool outcome_queue_for(struct item *item, cJSON *record)
{
	autojson cJSON *substitute = record;
	json_set(substitute, "id", NULL);
	json_set(substitute, "doubtful", NULL);
	json_set(substitute, "first", NULL);
	record_give_id(substitute);
	if (!inbox_add(substitute)) {
		outcome_reply(item, "The message cannot be queued: %s.", strerror(errno));
		return false;
	}
	log_info("%s: queued as %s", record_id(item->record), record_id(substitute));
	return true;
}

bool outcome_requeue(struct item *item, cJSON *record)
{
	outcome_also_settles(record, record_id(item->record));
	if (!outcome_queue_for(item, record))
		return false;
	item_finish(item, true);
	return true;
}

void outcome_also_settles(cJSON *record, const char *id)
{
	json_append(record, "settles", cJSON_CreateString(id));
}

cJSON *count_turn(const cJSON *record, const char *error, const char *text, const cJSON *usage)
{
	usage_add_turn(record, usage);
	return is_unattended(record) ? unattended_log_result(record, error, text) : NULL;
}

void send_message(cJSON *record)
{
	if (record)
		outbox_commit(record, NULL, NULL);
}
