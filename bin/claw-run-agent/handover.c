#include "handover.h"

#include "base/log.h"
#include "base/text/text.h"
#include "store/record/attribution.h"
#include "turn_command.h"
#include "workspace/conversation.h"
#include "workspace/exchanges.h"

#include <errno.h>

#define SAID_UNITS 4000
#define GO_ON                                                                                      \
	"[claw] Your last turn was cut short, as the model refused a call. It takes calls again. Go "  \
	"on from where you stopped, and do not repeat what is done. Nobody has read what you said "    \
	"in that turn, so give the whole answer."

struct session handover_session(const cJSON *record, const struct turn_options *options)
{
	const char *workspace = options->grant.workspace, *provider = options->agent.provider;
	autofree char *topic = options->agent.isolated ? record_new_id() : session_topic(record);
	struct session own =
	    session_current(workspace, options->fallback_for ? options->fallback_for : provider, topic);
	if (turn_command_read(record, options->grant.role).starts_afresh && !json_get(record, "cut") &&
	    !session_switch(&own, NULL))
		log_warn("cannot save the session of %s: %s", workspace, strerror(errno));
	struct session session = own;
	/* A fallback's session belongs to the one that it stands in for, so /new ends both. */
	if (!text_equal(own.provider, provider)) {
		autofree char *beside = text_digest("%s %s", own.provider, own.ref);
		session = session_current(workspace, provider, beside);
		session_free(&own);
	}
	const char *cut_in = json_string(record, "cut.session");
	if (options->agent.isolated && cut_in && json_is(record, "cut.provider", provider))
		replace(&session.ref, xstrdup(cut_in));
	return session;
}

void handover_note_cut(cJSON *record, const struct session *session, bool worked, const char *said)
{
	autofree char *start = text_clip(said, SAID_UNITS);
	if (worked)
		json_set(record, "cut",
		         json_make("{provider: %s, session: %s, said: %s}", session->provider,
		                   session_id(session), start));
	else if (!json_get(record, "cut"))
		json_set(record, "cut", cJSON_CreateObject());
}

void handover_note_steer(cJSON *record, const char *text)
{
	json_append(record, "steers", cJSON_CreateString(text));
}

static void add_quoted(struct buf *context, const char *heading, const char *text)
{
	autofree char *block = text_code_block(text);
	buf_paragraph(context, heading);
	buf_printf(context, "\n%s", block);
}

static void add_missed(struct buf *context, const cJSON *record, const struct session *session)
{
	autofree char *topic = session_topic(record);
	autojson cJSON *missed = exchanges_missed(topic, session);
	if (json_first(missed))
		buf_paragraph(context, "[claw] You take over this conversation. These are its latest "
		                       "messages, which have been answered. Do not act on them again.");
	json_each (exchange, missed) {
		const char *sender = json_string(exchange, "sender");
		autofree char *name = sender ? attribution_name(sender) : xstrdup("The owner");
		autofree char *wrote = format("%s wrote:", name);
		add_quoted(context, wrote, json_text(exchange, "message"));
		add_quoted(context, "The agent answered:", json_text(exchange, "answer"));
	}
}

static void add_earlier_try(struct buf *context, const cJSON *cut)
{
	if (!json_get(cut, "provider")) {
		buf_paragraph(context, "[claw] The model refused this message before. If you see it more "
		                       "than once, it was still sent only once.");
		return;
	}
	buf_paragraph(context, "[claw] An agent began to work on this message, and was cut short. "
	                       "Check what is done already, and do only the rest.");
	if (*json_text(cut, "said"))
		add_quoted(context, "It had said:", json_text(cut, "said"));
}

/* A message that names its agent, as a script's may, stands beside the conversation. */
static bool is_in_conversation(const cJSON *prompt, const cJSON *record)
{
	return !json_true(prompt, "command") && !json_get(record, "provider");
}

void handover_add_context(cJSON *prompt, const cJSON *record, const struct session *session,
                          cJSON *info)
{
	/* After another message, "your last turn" would mean that one's. */
	bool is_latest = !info || json_is(info, "latest", record_id(record));
	if (info)
		json_set_string(info, "latest", record_id(record));
	if (json_true(prompt, "command"))
		return;
	const cJSON *cut = json_get(record, "cut");
	autobuf struct buf context = {0};
	buf_puts(&context, json_text(prompt, "context"));
	if (info && is_in_conversation(prompt, record))
		add_missed(&context, record, session);
	if (is_latest && json_is(cut, "provider", session->provider) && session_id(session) &&
	    json_is(cut, "session", session_id(session))) {
		json_set_string(prompt, "text", GO_ON);
		json_set(prompt, "images", NULL);
	} else {
		if (cut)
			add_earlier_try(&context, cut);
		json_each (steer, json_get(record, "steers"))
			if (steer->valuestring)
				add_quoted(&context,
				           "[claw] During an earlier try, the owner added:", steer->valuestring);
	}
	json_set_string(prompt, "context", buf_text(&context));
}

void handover_note_answer(const cJSON *prompt, const cJSON *record, const struct session *session,
                          const char *answer)
{
	autofree char *topic = session_topic(record);
	if (!is_in_conversation(prompt, record))
		return;
	exchanges_add(topic, session, record, answer);
	if (text_equal(topic, session->topic))
		return;
	/* A fallback has answered, and /last looks in the usual agent's session. */
	struct session own = conversation_session(session->workspace, topic);
	autojson cJSON *info = session_info(&own);
	json_set_string(info, "last", answer);
	session_save_info(&own, info);
	session_free(&own);
}
