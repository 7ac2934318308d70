#include "outcome.h"

#include "access/alert.h"
#include "access/limit.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/queue/failed.h"
#include "store/record/attachment.h"
#include "store/stage/inbox.h"
#include "store/stage/outbox.h"
#include "task/unattended.h"
#include "workspace/workspace.h"

#include <stdio.h>

#define QUOTED_UNITS 500

struct grant settle_grant(const cJSON *record)
{
	autofree char *workspace = unattended_workspace(record);
	if (!workspace)
		return access_authorize(record);
	/* A guest's task runs only while that guest has access. */
	struct grant grant =
	    workspace_is_shared(workspace) ? access_authorize(record) : (struct grant){0};
	if (grant.undecided)
		return grant;
	grant = (struct grant){.role = ROLE_OWNER};
	snprintf(grant.workspace, sizeof grant.workspace, "%s", workspace);
	return grant;
}

struct claiming {
	struct item *item;
	struct grant grant;
	void (*act)(struct item *item, const struct grant *grant);
	struct timer retry;
};

static void try_claim(void *context)
{
	struct claiming *claiming = context;
	enum claim claim = item_claim(claiming->item, true);
	if (claim == CLAIM_LATER) {
		timer_start(&claiming->retry, SECOND, try_claim, claiming);
		return;
	}
	if (claim == CLAIM_OURS)
		claiming->act(claiming->item, &claiming->grant);
	free(claiming);
}

void settle_claim(struct item *item, const struct grant *grant,
                  void (*act)(struct item *item, const struct grant *grant))
{
	struct claiming *claiming = xcalloc(sizeof *claiming);
	*claiming = (struct claiming){.item = item, .grant = *grant, .act = act};
	try_claim(claiming);
}

/* If the power goes and the file comes back, its notice has the outcome's id and is dropped. */
static void let_go(struct item *item, bool durable)
{
	autojson cJSON *files = json_make("{files: %p}", json_copy(json_get(item->record, "files")));
	item_finish(item, durable);
	attachments_remove(files);
}

void settle_silently(struct item *item)
{
	let_go(item, true);
}

void settle_later(struct item *item, const struct grant *grant)
{
	log_warn("%s: %s, as %s%s", record_id(item->record), item->path ? "waits" : "dropped",
	         grant->refusal, access_owner_channel(NULL) ? "" : ", and no channel has an owner");
	inbox_blame(EX_CONFIG);
	inbox_postpone(item);
}

void settle_refused(struct item *item, const struct grant *grant)
{
	static struct limit alerts = {.each = 1, .in_all = 100, .window = 10 * MINUTE};
	if (item->path && !failed_keep(item->record, "incoming", grant->refusal)) {
		settle_later(item, grant);
		return;
	}
	autofree char *text =
	    format("A message was not run: %s. It is kept in queue/failed, with any more like it. To "
	           "run them, mend the settings and use `claw queue retry`.",
	           grant->refusal);
	if (item->path && limit_count(&alerts, grant->refusal) == LIMIT_WITHIN)
		settle_tell(alert_new(NULL, text));
	item_finish(item, true);
}

struct settling {
	struct item *item;
	struct then then;
};

static void committed(void *context)
{
	autofree struct settling *settling = context;
	let_go(settling->item, false);
	if (settling->then.done)
		settling->then.done(settling->then.context);
}

void settle_with(struct item *item, cJSON *outcome, struct then then)
{
	struct settling *settling = xcalloc(sizeof *settling);
	*settling = (struct settling){item, then};
	if (!json_get(outcome, "error"))
		log_info("%s: answered", record_id(item->record));
	outbox_commit(outcome, committed, settling);
}

void settle_saying(struct item *item, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *text = vformat(template, values);
	va_end(values);
	settle_with(item, record_outcome(item->record, text), (struct then){0});
}

void settle_failed(struct item *item, const char *cause, const char *why, cJSON *button,
                   struct then then)
{
	log_info("%s: failed: %s", record_id(item->record), why);
	bool kept = item->path && failed_keep(item->record, "incoming", why);
	autofree char *start = text_clip(record_message(item->record), QUOTED_UNITS);
	autofree char *quote = text_code_block(start);
	autofree char *text =
	    format("%s\n\n%s%s", why, quote, kept ? "\n\nSend /retry to run it again." : "");
	cJSON *outcome = record_outcome(item->record, text);
	json_set_string(outcome, "error", cause);
	json_set(outcome, "buttons", button ? json_make("[%p]", button) : NULL);
	cJSON *notice = unattended_ended(item->record, cause, why, NULL);
	if (kept) /* they belong to the kept copy now */
		json_set(item->record, "files", NULL);
	settle_with(item, outcome, then);
	settle_tell(notice);
}

bool settle_as(struct item *item, cJSON *record)
{
	autojson cJSON *substitute = record;
	json_set(substitute, "id", NULL);
	record_give_id(substitute);
	settle_also(substitute, record_id(item->record));
	if (!inbox_add(substitute)) {
		settle_saying(item, "The message cannot be queued: %s.", strerror(errno));
		return false;
	}
	log_info("%s: queued as %s", record_id(item->record), record_id(substitute));
	item_finish(item, true);
	return true;
}

void settle_also(cJSON *record, const char *id)
{
	if (!cJSON_IsArray(json_get(record, "settles")))
		json_set(record, "settles", cJSON_CreateArray());
	cJSON_AddItemToArray(json_get(record, "settles"), cJSON_CreateString(id));
}

void settle_tell(cJSON *reply)
{
	if (reply)
		outbox_commit(reply, NULL, NULL);
}
