#include "approval.h"

#include "base/log.h"
#include "base/text/text.h"
#include "outcome.h"
#include "store/question.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#define OPEN_AT_ONCE 16

struct approval {
	struct warm *warm;
	char *id;
	cJSON *route;
	struct question *question;
	struct timer deadline;
	LIST_ENTRY(approval) link;
};

static void drop(struct approval *approval)
{
	LIST_REMOVE(approval, link);
	timer_stop(&approval->deadline);
	if (approval->question)
		question_close(approval->question);
	cJSON_Delete(approval->route);
	free(approval->id);
	free(approval);
}

static void answered(void *context, const cJSON *answer)
{
	struct approval *approval = context;
	const cJSON *choice = json_get(answer, "choice");
	warm_tell(approval->warm,
	          json_make("{type: answer, id: %s, choice: %p, text: %s}", approval->id,
	                    json_copy(choice), choice ? NULL : json_string(answer, "text")));
	drop(approval);
}

static void unanswered(void *context)
{
	struct approval *approval = context;
	settle_tell(record_reply(approval->route, "No answer came in time, so the agent was told no."));
	answered(approval, NULL);
}

static cJSON *where_the_owner_is(const struct warm *warm)
{
	const char *channel = access_owner_channel(NULL);
	if (warm->owner_listens)
		return json_copy(warm->route);
	return channel ? record_new(channel, "") : NULL;
}

void approval_ask(struct warm *warm, const cJSON *event)
{
	int open = 0;
	struct approval *approval;
	LIST_FOREACH (approval, &warm->approvals, link)
		open++;
	approval = xcalloc(sizeof *approval);
	*approval = (struct approval){
	    .warm = warm, .id = xstrdup(json_text(event, "id")), .route = where_the_owner_is(warm)};
	LIST_INSERT_HEAD(&warm->approvals, approval, link);

	bool permission = json_true(event, "permission");
	/* What the owner next says in private must not pass for an answer, and so reach a guest. */
	bool takes_text = !permission && (warm->owner_listens || !workspace_is_shared(warm->workspace));
	const cJSON *choices = json_get(event, "choices");
	autofree char *text =
	    format("%s%s", warm->owner_listens ? "" : "(From a turn in another chat.)\n\n",
	           json_text(event, "text"));
	cJSON *message = NULL;
	if (approval->route && open < OPEN_AT_ONCE && (takes_text || json_first(choices)))
		approval->question =
		    question_open(&(struct asking){approval->route, text, choices, permission, takes_text,
		                                   answered, approval},
		                  &message);
	if (!approval->question) {
		log_info("%s: the agent's question can reach no owner, so the answer is no",
		         record_id(warm->route));
		answered(approval, NULL);
		return;
	}
	long long patience = setting_count("approval_timeout") * SECOND;
	if (patience)
		timer_start(&approval->deadline, patience, unanswered, approval);
	settle_tell(message);
}

void approvals_drop(struct warm *warm, const char *id)
{
	for (struct approval *approval = LIST_FIRST(&warm->approvals), *next; approval;
	     approval = next) {
		next = LIST_NEXT(approval, link);
		if (!id || text_equal(id, approval->id))
			drop(approval);
	}
}
