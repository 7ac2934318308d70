/* What a receiver asks of a message as it arrives. */
#include "access/access.h"

#include "access/guest_limit.h"
#include "access/pairing.h"
#include "access/policy.h"
#include "access/roster.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/settings/settings.h"

#include <ctype.h>

void access_open(const char *channel)
{
	roster_note_variables(channel);
	if (access_owner(channel))
		return;
	autofree char *advice = access_no_owner(channel);
	log_warn("%s", advice);
}

static bool in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* Where the first @Andy that is a word of its own ends, or NULL. */
static const char *find_trigger(const char *text, const char **start)
{
	const char *name = setting_text("assistant_name");
	name += *name == '@';
	size_t length = strlen(name);
	for (const char *at = text; (at = strchr(at, '@')); at++) {
		*start = at;
		if ((at == text || !in_word(at[-1])) && !strncasecmp(at + 1, name, length) &&
		    !in_word(at[1 + length]))
			return at + 1 + length;
	}
	return NULL;
}

/* Only a leading trigger goes: elsewhere it is a part of the sentence. */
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

static enum admission make_notice(cJSON *record, const char *text)
{
	static const char *const content[] = {"files", "quote", "forwarded", "progress"};
	for (size_t i = 0; i < COUNT(content); i++)
		json_set(record, content[i], NULL);
	json_set_string(record, "kind", "notice");
	json_set_string(record, "message", text);
	return ADMISSION_NOTICE;
}

enum admission access_admit(cJSON *record)
{
	autoruling struct ruling ruling = judge(record);
	bool button = json_is(record, "kind", "button");
	bool addressed = (!button && take_trigger(record)) || button || json_true(record, "addressed");
	if (ruling.group_listed && !addressed)
		return ADMISSION_REFUSED; /* people are talking to each other */
	autofree char *welcome = ruling.group ? NULL : pairing_redeem(record, ruling.grant.role);
	if (welcome)
		return make_notice(record, welcome);

	ruling_record(&ruling, record);
	if (ruling.grant.role == ROLE_STRANGER)
		return ADMISSION_REFUSED;
	if (ruling.group)
		json_set(record, "addressed", cJSON_CreateTrue());
	autofree char *notice = NULL;
	if (ruling.grant.role == ROLE_OWNER || guest_within_limits(record, &notice))
		return ADMISSION_ADMITTED;
	return notice ? make_notice(record, notice) : ADMISSION_REFUSED;
}
