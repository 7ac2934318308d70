#include "silence.h"

#include "base/text/secret.h"
#include "base/text/text.h"
#include "driver/agent.h"
#include "driver/driver.h"
#include "store/settings/settings.h"
#include "updates.h"

#define REASON_UNITS 400

static struct timer limit_timer, silence_timer;
static bool was_limited; /* at the check before this one */

static void start(struct timer *timer, const char *key, callback *fire)
{
	long long delay = setting_count("models.%s", key) * SECOND;
	if (delay)
		timer_start(timer, delay, fire, NULL);
}

char *silence_take_limit(void)
{
	struct buf *errors = &driver_agent()->errors;
	autofree char *text = text_from_bytes(buf_text(errors), errors->length);
	autostrings struct strings lines = {0};
	strings_split(&lines, text, "\n");
	buf_free(errors);
	for (size_t i = lines.count; i-- > 0;)
		if (text_in(failure_cause(0, lines.items[i]), "quota credit"))
			return xstrdup(lines.items[i]);
	return NULL;
}

/* A tool is silent too, and a subagent may have got past one refusal. So that takes two. */
static void check_for_limit(void *context)
{
	if (!agent_in_run())
		return;
	autofree char *line = silence_take_limit();
	if (line && (was_limited || !updates_call_is_open())) {
		autofree char *reason = secret_clip(line, REASON_UNITS);
		agent_fail(failure_cause(0, line), "%s", reason);
		return;
	}
	was_limited = line;
	start(&limit_timer, "retry_timeout", check_for_limit);
}

static void give_up(void *context)
{
	if (!agent_in_run() || updates_call_is_open())
		return;
	autofree char *limit = clock_span(setting_count("models.silence_timeout") * SECOND);
	agent_fail("other", "%s said nothing for %s (models.silence_timeout)", agent_title(), limit);
}

void silence_restart(void)
{
	if (!agent_in_run() || !driver_agent())
		return;
	buf_free(&driver_agent()->errors);
	was_limited = false;
	start(&limit_timer, "retry_timeout", check_for_limit);
	start(&silence_timer, "silence_timeout", give_up);
}
