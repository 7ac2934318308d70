#include "status_call.h"

#include "access/access.h"
#include "base/log.h"
#include "base/text/text.h"
#include "channel/cooldown.h"
#include "chat.h"

struct call {
	struct status_call request;
	struct action action;
	cJSON *copies; /* what the action points to */
};

static int running;

/* The key of the rate limit that applies to it. Caller frees. */
static char *limit_of(const struct action *action)
{
	autofree char *key = chat_key(action->record);
	bool reacts = action->kind == ACTION_REACT || action->kind == ACTION_UNREACT;
	return format("%s%s", key,
	              action->kind == ACTION_TYPING ? " typing"
	              : reacts                      ? " reactions"
	                                            : "");
}

static void finished(struct action *action, const struct call_result *result)
{
	struct call *call = action->context;
	autofree char *limit = limit_of(action);
	if (result->kind == RESULT_RATE_LIMITED)
		cooldown_start(limit, result->wait);
	if (result->kind != RESULT_OK)
		log_in(record_channel(action->record), LOG_INFO, "%s: cannot show progress: %s",
		       json_text(action->record, "inReplyTo"), result->reason ? result->reason : "");
	running--;
	if (call->request.done)
		call->request.done(call->request.context, result);
	cJSON_Delete(call->copies);
	free(call);
}

void status_call_start(struct status_call request)
{
	const struct channel *channel = channel_named(record_channel(request.route));
	autofree char *seed = record_new_id();
	autofree char *nonce = text_digest("%s", seed);
	cJSON *copies = json_make("{route: %p, part: %p, buttons: %p, target: %s, user: %s, nonce: %s}",
	                          json_copy(request.route), request.part, request.buttons,
	                          request.target, access_owner(channel->name), nonce);
	struct call *call = xcalloc(sizeof *call);
	*call = (struct call){.request = request, .copies = copies};
	call->action = (struct action){
	    .kind = request.kind,
	    .record = json_get(copies, "route"),
	    .chat = json_string(copies, "route.chatId"),
	    .user = json_string(copies, "user"),
	    .part = json_get(copies, "part"),
	    .buttons = json_get(copies, "buttons"),
	    .target = json_string(copies, "target"),
	    .quiet = true,
	    .nonce = json_string(copies, "nonce"),
	    .finished = finished,
	    .context = call,
	};
	running++;
	autofree char *limit = limit_of(&call->action);
	long long wait = cooldown_left(limit);
	if (wait)
		finished(&call->action, &(struct call_result){RESULT_RATE_LIMITED, .reason = "a rate limit",
		                                              .wait = wait});
	else if (call->action.chat || call->action.user)
		channel->perform(&call->action);
	else
		finished(&call->action, &(struct call_result){.kind = RESULT_REFUSED, .reason = "no chat"});
}

bool status_calls_running(void)
{
	return running;
}
