/* The checks that a receiver makes on each message as it arrives. */
#include "access/access.h"

#include "access/group_offer.h"
#include "access/guest_limit.h"
#include "access/pairing.h"
#include "access/policy.h"
#include "access/roster.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

void access_open(const char *channel)
{
	roster_save_variables(channel);
	access_note_owner_channel();
	if (access_owner(channel))
		return;
	autofree char *advice = access_pairing_advice(channel);
	log_warn("%s", advice);
}

/* Underscores around a word are marks of style, so look past them. */
static bool starts_word(const char *text, const char *at)
{
	while (at > text && at[-1] == '_')
		at--;
	return at == text || !text_is_alnum(at[-1]);
}

static bool ends_word(const char *at)
{
	return !text_is_alnum(at[strspn(at, "_")]);
}

/* Finds "@" and the assistant's name as a whole word. Returns its end, or NULL. */
static const char *find_trigger(const char *text, const char **start)
{
	const char *name = setting_text("assistant_name");
	name += *name == '@';
	size_t length = strlen(name);
	for (const char *at = text; (at = strchr(at, '@')); at++) {
		*start = at;
		if (starts_word(text, at) && !strncasecmp(at + 1, name, length) &&
		    ends_word(at + 1 + length))
			return at + 1 + length;
	}
	return NULL;
}

/* Whether the message has the trigger. Only a leading one is removed: others are in a sentence. */
static bool take_trigger(cJSON *record)
{
	const char *text = record_message(record), *start;
	const char *end = json_get(record, "forwarded") ? NULL : find_trigger(text, &start);
	size_t gap = end ? strspn(end, ",:" TEXT_SPACE) : 0;
	if (gap && end[gap] && start == text + strspn(text, TEXT_SPACE)) {
		autofree char *rest = xstrdup(end + gap);
		json_set_string(record, "message", rest);
	}
	return end;
}

static bool make_notice(cJSON *record, const char *text)
{
	static const char *const content[] = {"files", "quote", "forwarded", "progress"};
	for (size_t i = 0; i < COUNT(content); i++)
		json_set(record, content[i], NULL);
	json_set_string(record, "kind", "notice");
	json_set_string(record, "message", text);
	return true;
}

bool access_admit(cJSON *record)
{
	settings_refresh();
	struct grant grant = policy_decide(record);
	bool button = json_is(record, "kind", "button");
	bool addressed = (!button && take_trigger(record)) || button || json_true(record, "addressed");
	if (grant.group_allowed && !addressed)
		return false; /* people are talking to each other */
	autofree char *welcome = grant.group ? NULL : pairing_redeem(record, grant.role);
	access_note_owner_channel();
	if (welcome)
		return make_notice(record, welcome);

	policy_record(&grant, record);
	if (grant.role == ROLE_STRANGER)
		return grant.group && !grant.group_allowed && addressed && group_offer(record);
	if (grant.group)
		json_set(record, "addressed", cJSON_CreateTrue());
	autofree char *notice = NULL;
	if (grant.role == ROLE_OWNER || guest_within_limits(record, &notice))
		return true;
	return notice && make_notice(record, notice);
}
