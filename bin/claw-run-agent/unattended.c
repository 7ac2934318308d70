#include "unattended.h"

#include "base/text/text.h"
#include "silence.h"
#include "task/run_history.h"
#include "task/run_record.h"
#include "task/when.h"

/* claw says this itself, as the model may not mention it. */
static char *mark_if_late(const cJSON *record, const char *answer)
{
	time_t due;
	bool late = json_true(record, "late") || json_true(record, "deferred");
	autofree char *error = when_moment(json_text(record, "due"), NULL, 0, &due);
	if (!late || error || !json_is(record, "source", "task"))
		return xstrdup(answer);
	autofree char *when = calendar_readable(NULL, due);
	return format("(This is late: it was due %s.)\n\n%s", when, answer);
}

char *unattended_answer(const cJSON *record, const char *text, const char *last)
{
	if (last && silence_is(*last ? last : text))
		return NULL;
	autofree char *answer = (last ? silence_strip : silence_withhold)(xstrdup(text));
	return *answer ? mark_if_late(record, answer) : NULL;
}

cJSON *unattended_log_result(const cJSON *record, const char *error, const char *text)
{
	autotask struct task task = {0};
	unattended_read_task(&task, record);
	if (!task.fields)
		return NULL;
	if (error && !text_equal(error, "aborted")) {
		autofree char *paused = task_count_failure(&task, FAILED_TURNS, text);
		return run_notice(&task, paused);
	}
	run_history_log(&task, error ? error : "ok", text);
	run_history_set(task.name, FAILED_TURNS, 0);
	if (json_get(record, "due"))
		task_finish(&task);
	return NULL;
}
