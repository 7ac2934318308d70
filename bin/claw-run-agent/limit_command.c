#include "limit_command.h"

#include "base/text/text.h"
#include "driver/hold.h"
#include "driver/provider.h"
#include "hold.h"
#include "hold_notice.h"
#include "lane.h"
#include "store/record/chat_command.h"
#include "store/settings/schema.h"
#include "task/run_record.h"
#include "withdraw.h"

#define USAGE "usage: /limit [now [PROVIDER] | drop [PROVIDER] | use OTHER[:MODEL] [for PROVIDER]]"

static void show(struct item *item, const struct grant *grant, const cJSON *holds)
{
	autobuf struct buf text = {0};
	json_each (hold, holds) {
		autofree char *reason = hold_reason(hold, grant);
		buf_paragraph(&text, reason);
		if (json_get(hold, "meanwhile"))
			buf_printf(&text, "\nMeanwhile: %s", json_text(hold, "meanwhile"));
	}
	cJSON *reply = record_outcome(item->record, buf_text(&text));
	hold_add_buttons(reply, json_first(holds), true);
	outcome_commit(item, reply, NULL, NULL);
}

static void save_and_reply(struct item *item, const cJSON *holds, const char *text)
{
	bool saved = true;
	json_each (hold, holds)
		saved &= hold_save(hold);
	holds_review();
	outcome_reply(item, "%s", saved ? text : "That cannot be saved; `claw logs` says why.");
}

/* If the agent still refuses, the owner is told again. */
static void try_now(struct item *item, cJSON *holds)
{
	json_each (hold, holds) {
		json_set_number(hold, "until", (double)clock_now());
		json_set(hold, "notified", NULL);
	}
	save_and_reply(item, holds, "Trying now.");
}

static void use_other(struct item *item, cJSON *holds, const char *name)
{
	autochoice struct agent_choice other = {.provider = schema_provider(name, strcspn(name, ":"))};
	autofree char *mistake = agent_choice_mistake(&other);
	if (mistake) {
		outcome_reply(item, "%s", mistake);
		return;
	}
	json_each (hold, holds)
		json_set_string(hold, "meanwhile", name);
	autofree char *text = format("%s answers meanwhile.", provider_title(other.provider));
	save_and_reply(item, holds, text);
}

struct drop {
	const char *provider; /* or NULL */
	cJSON *command;
	struct item **silent;
	size_t silent_count, count;
};

static void drop_if_held(struct item *item, const char *workspace, void *context)
{
	struct drop *drop = context;
	autojson cJSON *holds = item->held ? holds_keeping(item, workspace) : NULL;
	bool chosen = false;
	json_each (hold, holds)
		chosen |= !drop->provider || json_is(hold, "provider", drop->provider);
	if (!chosen)
		return;
	/* The command's reply is enough for its own chat, but a terminal waits for each outcome. */
	bool silent = is_unattended(item->record) || (record_same_chat(item->record, drop->command) &&
	                                              !json_is(item->record, "channel", CHANNEL_CLI));
	drop->count++;
	if (silent && !is_unattended(item->record)) /* so that the sender removes its reaction */
		outcome_also_settles(drop->command, record_id(item->record));
	lane_remove(workspace, item);
	if (silent)
		drop->silent[drop->silent_count++] = item;
	else
		withdraw(item);
}

static void drop_held(struct item *item, const char *provider)
{
	autofree struct item **silent = items_array();
	struct drop drop = {.provider = provider, .command = item->record, .silent = silent};
	lanes_each_waiting(drop_if_held, &drop);
	withdraw_silently(silent);
	outcome_reply(item, "Dropped %zu waiting message%s.", drop.count, drop.count == 1 ? "" : "s");
}

void limit_command(struct item *item, const struct grant *grant)
{
	autostrings struct strings words = {0};
	strings_split(&words, chat_command_text(item->record), TEXT_SPACE);
	const char *action = words.count ? text_lower(words.items[0]) : "";
	bool uses = text_equal(action, "use") &&
	            (words.count == 2 || (words.count == 4 && text_equal(words.items[2], "for")));
	const char *named = words.count == (uses ? 4 : 2) ? words.items[words.count - 1] : NULL;
	autofree char *provider = named ? schema_provider(named, strlen(named)) : NULL;
	autojson cJSON *holds = holds_active(provider);
	if (*action && !uses && !(text_in(action, "now drop") && words.count <= 2))
		outcome_reply(item, USAGE);
	else if (!json_first(holds))
		outcome_reply(item, "No work is held.");
	else if (uses)
		use_other(item, holds, words.items[1]);
	else if (text_equal(action, "now"))
		try_now(item, holds);
	else if (text_equal(action, "drop"))
		drop_held(item, provider);
	else
		show(item, grant, holds);
}
