#include "status_call.h"

#include "access/access.h"
#include "base/log.h"
#include "base/text/text.h"
#include "chat.h"
#include "pace.h"

struct call {
	struct errand errand;
	struct action action;
	cJSON *held; /* what the action points to */
};

static int running;

static void finished(struct action *action, const struct call_result *result)
{
	struct call *call = action->context;
	autofree char *key = chat_key(action->record);
	if (result->kind == RESULT_RATE_LIMITED)
		pace_hold(key, result->wait);
	if (result->kind != RESULT_OK)
		log_in(record_channel(action->record), LOG_INFO, "%s: cannot show progress: %s",
		       json_text(action->record, "inReplyTo"), result->reason ? result->reason : "");
	running--;
	if (call->errand.done)
		call->errand.done(call->errand.context, result);
	cJSON_Delete(call->held);
	free(call);
}

void errand_run(struct errand errand)
{
	const struct channel *channel = channel_named(record_channel(errand.route));
	/* A turn has one draft, but each preview that is posted is a new message. */
	autofree char *seed = errand.kind == ACTION_DRAFT
	                          ? xstrdup(json_text(errand.route, "inReplyTo"))
	                          : record_new_id();
	autofree char *nonce = format("%016llx", (unsigned long long)text_hash(seed));
	cJSON *held =
	    json_make("{route: %p, part: %p, target: %s, user: %s, nonce: %s}", json_copy(errand.route),
	              errand.part, errand.target, access_owner(channel->name), nonce);
	struct call *call = xcalloc(sizeof *call);
	*call = (struct call){.errand = errand, .held = held};
	call->action = (struct action){
	    .kind = errand.kind,
	    .record = json_get(held, "route"),
	    .chat = json_string(held, "route.chatId"),
	    .user = json_string(held, "user"),
	    .part = json_get(held, "part"),
	    .target = json_string(held, "target"),
	    .quiet = true,
	    .nonce = json_string(held, "nonce"),
	    .finished = finished,
	    .context = call,
	};
	running++;
	if (call->action.chat || call->action.user)
		channel->perform(&call->action);
	else
		finished(&call->action, &(struct call_result){.kind = RESULT_REFUSED, .reason = "no chat"});
}

bool errands_running(void)
{
	return running;
}
