#include "driver/transcript.h"

#include "base/text/secret.h"
#include "base/text/text.h"

#include <regex.h>

#define DETAIL_UNITS 200
#define REASON_UNITS 2000
#define ANSWER_MAX ((size_t)4 << 20)
#define SEPARATOR "\n\n"

void transcript_session(struct transcript *transcript, const char *id)
{
	if (!id || !text_is_name(id) || text_equal(id, transcript->session))
		return;
	replace(&transcript->session, xstrdup(id));
	transcript->emit(json_make("{type: session, id: %s}", id));
}

static void add_text(struct transcript *transcript, const char *text)
{
	struct buf *answer = &transcript->answer;
	if (!*text)
		return;
	if (!transcript->streaming && answer->length > ANSWER_MAX) {
		buf_free(answer);
		buf_printf(answer, "(More than %zu MiB of earlier text is left out.)", ANSWER_MAX >> 20);
	}
	size_t before = answer->length;
	if (!transcript->streaming) {
		buf_puts(answer, before ? SEPARATOR : "");
		transcript->message_at = answer->length;
		transcript->streaming = transcript->busy = true;
	}
	buf_puts(answer, text);
	transcript->emit(json_make("{type: text, text: %s}", answer->data + before));
}

static bool message_is_full(const struct transcript *transcript)
{
	return transcript->streaming && transcript->answer.length - transcript->message_at > ANSWER_MAX;
}

void transcript_delta(struct transcript *transcript, const char *text)
{
	if (message_is_full(transcript))
		return;
	add_text(transcript, text);
	if (message_is_full(transcript)) {
		autofree char *note =
		    format(SEPARATOR "(Any more is left out: this is over %zu MiB.)", ANSWER_MAX >> 20);
		add_text(transcript, note);
	}
}

static void forget_unfinished_message(struct transcript *transcript)
{
	if (!transcript->streaming)
		return;
	struct buf *answer = &transcript->answer;
	answer->length = transcript->message_at ? transcript->message_at - strlen(SEPARATOR) : 0;
	answer->data[answer->length] = '\0';
	transcript->message_at = 0;
	transcript->streaming = false;
}

void transcript_message(struct transcript *transcript, const char *text)
{
	const char *streamed =
	    transcript->streaming ? transcript->answer.data + transcript->message_at : "";
	if (text_starts(text, streamed))
		text += strlen(streamed);
	else /* the stream broke off and was tried again */
		forget_unfinished_message(transcript);
	add_text(transcript, text);
	transcript->streaming = false;
}

const cJSON *tool_subject(const cJSON *input)
{
	static const char *const keys[] = {"command", "file_path", "path"};
	for (size_t i = 0; i < COUNT(keys); i++)
		if (json_string(input, keys[i]))
			return json_get(input, keys[i]);
	json_each (member, input)
		if (cJSON_IsString(member))
			return member;
	return cJSON_IsString(input) ? input : NULL;
}

void transcript_tool(struct transcript *transcript, const char *name, const cJSON *input)
{
	const cJSON *subject = tool_subject(input);
	autofree char *detail = secret_clip(subject ? subject->valuestring : "", DETAIL_UNITS);
	autofree char *short_name = text_clip(name, DETAIL_UNITS);
	transcript->emit(json_make("{type: tool, name: %s, detail: %s}", short_name, detail));
}

void transcript_todo(struct transcript *transcript, const cJSON *list, const char *text_key)
{
	cJSON *items = cJSON_CreateArray();
	json_each (item, list)
		cJSON_AddItemToArray(items, json_make("{text: %s, status: %s}", json_text(item, text_key),
		                                      json_text(item, "status")));
	transcript->emit(json_make("{type: todo, items: %p}", items));
}

void transcript_retry(struct transcript *transcript, const char *cause, const char *reason,
                      long long delay)
{
	autofree char *why = secret_clip(reason, DETAIL_UNITS);
	autofree char *text = format("retrying: %s", why);
	forget_unfinished_message(transcript);
	transcript->emit(
	    json_make("{type: note, text: %s, retry: {cause: %s, reason: %s, delay: %lld}}", text,
	              cause, why, delay));
}

void transcript_limits(struct transcript *transcript, cJSON *windows)
{
	if (json_first(windows))
		transcript->emit(json_make("{type: limits, windows: %p}", windows));
	else
		cJSON_Delete(windows);
}

static cJSON *if_known(double number)
{
	return number > 0 ? cJSON_CreateNumber(number) : NULL;
}

static void end_turn(struct transcript *transcript, cJSON *event)
{
	struct usage *usage = &transcript->usage;
	json_set(event, "usage",
	         json_make("{input: %f, output: %f, cost: %p, context: %p, window: %p}", usage->input,
	                   usage->output, if_known(usage->cost), if_known(usage->context),
	                   if_known(usage->window)));
	usage->input = usage->output = usage->cost = 0;
	transcript->resets = 0;
	buf_free(&transcript->answer);
	transcript->message_at = 0;
	transcript->streaming = transcript->busy = false;
	transcript->emit(event);
}

void transcript_done(struct transcript *transcript)
{
	const char *answer = buf_text(&transcript->answer);
	end_turn(transcript,
	         json_make("{type: done, text: %s, last: %s}", answer,
	                   transcript->message_at ? answer + transcript->message_at : NULL));
}

void transcript_failed(struct transcript *transcript, const char *cause, const char *text)
{
	autofree char *reason = text_clip(text, REASON_UNITS);
	cJSON *resets = text_equal(cause, "quota") ? if_known((double)transcript->resets) : NULL;
	end_turn(transcript, json_make("{type: failed, cause: %s, text: %s, said: %s, resets: %p}",
	                               cause, reason, transcript->answer.data, resets));
}

void transcript_aborted(struct transcript *transcript)
{
	transcript_failed(transcript, "aborted", TURN_STOPPED);
}

void transcript_clear(struct transcript *transcript)
{
	free(transcript->session);
	buf_free(&transcript->answer);
	*transcript = (struct transcript){.emit = transcript->emit};
}

static bool matches(const char *text, const char *pattern)
{
	regex_t compiled;
	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB))
		return false;
	autofree char *start = text_clip(text, REASON_UNITS);
	bool found = regexec(&compiled, start, 0, NULL, 0) == 0;
	regfree(&compiled);
	return found;
}

const char *failure_cause(long long status, const char *text)
{
	if (matches(text, "disk quota"))
		return "other";
	if (status == 402 ||
	    matches(text, "^402|credit balance|out of credits|^quota exceeded\\. check|"
	                  "insufficient.(quota|credit|balance)"))
		return "credit";
	if (status == 401 || matches(text, "^401|not logged in|/login|(log|sign) in again|"
	                                   "authenticat|unauthorized|api key|refresh token"))
		return "login";
	if (status == 429 || matches(text, "^429|too many requests|(usage|rate|your).limit|"
	                                   "hit your .*limit|quota"))
		return "quota";
	return "other";
}
