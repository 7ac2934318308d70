#include "amend.h"

#include "base/log.h"
#include "control.h"
#include "lane.h"
#include "store/record/attachment.h"
#include "store/record/attribution.h"
#include "turn.h"

static void append(cJSON *record, const cJSON *amendment)
{
	autobuf struct buf text = {0};
	attribution_add_words(&text, record, record_message(record));
	if (json_is(amendment, "kind", "edit"))
		buf_paragraph(&text, "[The sender has since edited their first message to read:]");
	else
		attribution_add_quote(&text, amendment);
	attribution_add_words(&text, amendment, record_message(amendment));
	json_set_string(record, "message", buf_text(&text));
	json_set(record, "forwarded", NULL);
	json_set(record, "joined", cJSON_CreateTrue());
	json_each (file, json_get(amendment, "files"))
		json_append(record, "files", json_copy(file));
}

bool amend_merge(struct item *target, struct item *amendment)
{
	if (!item_load(target))
		return false;
	cJSON *record = target->record;
	autojson cJSON *before = json_copy(record);
	const cJSON *files = json_get(amendment->record, "files");
	bool replaces = json_is(amendment->record, "kind", "edit") && !json_true(record, "joined");
	if (replaces)
		json_set_string(record, "message", record_message(amendment->record));
	else
		append(record, amendment->record);
	if (replaces && files)
		json_set(record, "files", json_copy(files));
	if (control_handler(record, ROLE_OWNER)) /* an edit is never a command */
		json_set_string(record, "kind", "prompt");
	if (json_get(record, "cut")) /* a turn that is merely continued would not hear this */
		json_set(json_get(record, "cut"), "session", NULL);
	outcome_also_settles(record, record_id(amendment->record));
	if (!item_save(target)) {
		log_warn("%s: cannot amend it: %s", record_id(record), strerror(errno));
		cJSON *amended = record->child; /* others point to the record, so swap its members */
		record->child = before->child;
		before->child = amended;
		return false;
	}
	if (replaces && files)
		attachments_remove(before);
	log_info("%s: amends %s", record_id(amendment->record), record_id(record));
	item_finish(amendment, true);
	return true;
}

static void amend(struct item *item, const struct grant *grant)
{
	struct item *waiting = lane_find(grant->workspace, json_text(item->record, "amends"));
	if (waiting && item_may_be_saved(waiting) && amend_merge(waiting, item))
		return;
	if (json_is(item->record, "kind", "edit"))
		outcome_reply(item, "That edit came too late, and the agent will not see it. If it "
		                    "matters, send it as a new message.");
	else
		turn_steer(waiting ? NULL : lane_running(grant->workspace), item);
}

item_handler *amend_handler(const cJSON *record, const struct grant *grant)
{
	const char *id = json_string(record, "amends");
	return json_is(record, "kind", "edit") ||
	               (id && (lane_find(grant->workspace, id) ||
	                       turn_is_for(lane_running(grant->workspace), id)))
	           ? amend
	           : NULL;
}
