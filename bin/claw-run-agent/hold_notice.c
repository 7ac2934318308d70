#include "hold_notice.h"

#include "base/text/text.h"
#include "driver/hold.h"
#include "driver/provider.h"
#include "outcome.h"
#include "task/run_record.h"
#include "workspace/workspace.h"

#define REASON_UNITS 400

static bool is_private(const struct grant *grant)
{
	return grant->role == ROLE_OWNER && !workspace_is_shared(grant->workspace);
}

/* With a known reset, the agent's own words add nothing, and may have the time in another zone. */
static char *reason_for_owner(const cJSON *hold)
{
	autofree char *sentence = hold_explain(hold);
	const char *reason = json_text(hold, "reason");
	autofree char *quote = text_quote(reason, REASON_UNITS);
	struct buf text = {0};
	buf_puts(&text, sentence);
	if (!json_get(hold, "resets") && *reason)
		buf_paragraph(&text, quote);
	buf_paragraph(&text, json_text(hold, "advice"));
	return buf_take(&text);
}

char *hold_reason(const cJSON *hold, const struct grant *grant)
{
	return grant->role == ROLE_OWNER ? reason_for_owner(hold)
	                                 : xstrdup("The agent is not available now.");
}

static void offer_other_agents(cJSON *reply, const char *held)
{
	json_each (manifest, manifests(DRIVER_MANIFESTS)) {
		autofree char *program = provider_program(manifest);
		autojson cJSON *its_holds = holds_active(manifest->string);
		autofree char *label = format("Use %s meanwhile", provider_title(manifest->string));
		if (program && !json_first(its_holds))
			record_add_button(reply, label, "/limit use %s for %s", manifest->string, held);
	}
}

void hold_add_buttons(cJSON *reply, const cJSON *hold, bool work_waits)
{
	const char *held = json_text(hold, "provider");
	if (work_waits)
		offer_other_agents(reply, held);
	record_add_button(reply, "Try now", "/limit now %s", held);
	if (work_waits)
		record_add_button(reply, "Drop what waits", "/limit drop %s", held);
}

static char *what_follows(const cJSON *hold, const struct agent_choice *fallback)
{
	if (fallback)
		return format("%s%s%s answers meanwhile.", provider_title(fallback->provider),
		              fallback->model ? " with " : "", fallback->model ? fallback->model : "");
	return xstrdup(json_get(hold, "until")
	                   ? "Its work waits, and will go on by itself."
	                   : "Its work waits. Once that is mended, write again or send /limit now.");
}

/* False if that chat has been told before. */
static bool note_told(cJSON *hold, const cJSON *record)
{
	autofree char *chat = record_chat(record);
	autofree char *place = text_trim(format("%s %s", chat, json_text(record, "threadId")));
	if (json_has(json_get(hold, "told"), place))
		return false;
	json_append(hold, "told", cJSON_CreateString(place));
	return true;
}

static cJSON *notice_in_reply(const cJSON *record, const char *text)
{
	cJSON *notice = record_reply(record, text);
	json_set(notice, "held", cJSON_CreateTrue());
	return notice;
}

static void tell_owner(cJSON *hold, const cJSON *record, const struct grant *grant,
                       const struct agent_choice *fallback)
{
	autofree char *reason = reason_for_owner(hold), *next = what_follows(hold, fallback);
	autofree char *text = format("%s\n\n%s", reason, next);
	bool here = is_private(grant) && record_is_live(record);
	cJSON *notice = here ? notice_in_reply(record, text) : owner_notice(text);
	hold_add_buttons(notice, hold, !fallback);
	send_message(notice);
	if (here)
		note_told(hold, record);
	json_set(hold, "notified", cJSON_CreateTrue());
	hold_save(hold);
}

static void tell_sender(const cJSON *hold, const cJSON *record, const struct grant *grant)
{
	autofree char *why = hold_explain(hold);
	autofree char *text =
	    is_private(grant)
	        ? format("This message waits (see /limit). %s", why)
	        : xstrdup("The agent is not available now. Messages will be answered later.");
	send_message(notice_in_reply(record, text));
}

void hold_notify(cJSON *holds, const cJSON *record, const struct grant *grant,
                 const struct agent_choice *fallback)
{
	bool silent = fallback || is_unattended(record);
	json_each (hold, holds) {
		if (!json_true(hold, "notified"))
			tell_owner(hold, record, grant, fallback);
		if (hold->next || silent)
			continue;
		/* Each script has a chat of its own, and a list of those would only grow. */
		if (record_is_scripted(record) || (note_told(hold, record) && hold_save(hold)))
			tell_sender(hold, record, grant);
	}
}
