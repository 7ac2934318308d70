#include "withdraw.h"

#include "base/log.h"
#include "outcome.h"
#include "store/record/attachment.h"
#include "task/run_record.h"
#include "unattended.h"

#define CANCELLED "Cancelled: this message did not run."

static void log_cancelled(const cJSON *record)
{
	log_info("%s: cancelled", record_id(record));
	if (is_unattended(record))
		send_message(unattended_log_result(record, "aborted", CANCELLED));
}

static void reply_cancelled(struct item *item, const struct grant *grant)
{
	log_cancelled(item->record);
	cJSON *outcome = record_outcome(item->record, CANCELLED);
	json_set_string(outcome, "error", "aborted");
	outcome_commit(item, outcome, NULL, NULL);
}

void withdraw(struct item *item)
{
	claim_and_handle(item, &(struct grant){0}, reply_cancelled);
}

/* Nothing runs, so no claim is synced: after a power loss it waits again, or is reported. */
void withdraw_silently(struct item **items)
{
	autojson cJSON *attached = cJSON_CreateObject();
	size_t claimed = 0;
	for (size_t i = 0; items[i]; i++) {
		enum claim claim = item_claim(items[i], false);
		if (claim == CLAIM_LATER) /* this one tries again */
			withdraw(items[i]);
		if (claim != CLAIM_OURS)
			continue;
		log_cancelled(items[i]->record);
		json_each (file, json_get(items[i]->record, "files"))
			json_append(attached, "files", json_copy(file));
		items[claimed++] = items[i];
	}
	items[claimed] = NULL;
	items_finish(items);
	attachments_remove(attached);
}
