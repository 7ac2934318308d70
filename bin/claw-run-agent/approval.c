#include "approval.h"

#include "base/log.h"
#include "base/text/text.h"
#include "outcome.h"
#include "store/question.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#define OPEN_MAX 16 /* for one driver */

struct approval {
	struct driver_process *driver;
	char *id;
	cJSON *route;
	struct question *question;
	struct timer deadline;
	LIST_ENTRY(approval) link;
};

static LIST_HEAD(, approval) approvals;

static void free_approval(struct approval *approval)
{
	LIST_REMOVE(approval, link);
	timer_stop(&approval->deadline);
	if (approval->question)
		question_close(approval->question);
	cJSON_Delete(approval->route);
	free(approval->id);
	free(approval);
}

/* A NULL answer means no. */
static void send_answer(void *context, const cJSON *answer)
{
	struct approval *approval = context;
	const cJSON *choice = json_get(answer, "choice");
	driver_process_send(approval->driver,
	                    json_make("{type: answer, id: %s, choice: %p, text: %s}", approval->id,
	                              json_copy(choice), choice ? NULL : json_string(answer, "text")));
	free_approval(approval);
}

static void on_timeout(void *context)
{
	struct approval *approval = context;
	send_message(
	    record_reply(approval->route, "No answer came in time, so the agent was told no."));
	send_answer(approval, NULL);
}

static cJSON *owner_route(void)
{
	const char *channel = access_owner_channel(NULL);
	return channel ? record_new(channel, "") : NULL;
}

void approval_ask(struct driver_process *driver, const cJSON *event, const char *workspace,
                  const cJSON *last, bool owner_present)
{
	int open = 0;
	struct approval *approval;
	LIST_FOREACH (approval, &approvals, link)
		open += approval->driver == driver;
	approval = xcalloc(sizeof *approval);
	*approval = (struct approval){.driver = driver,
	                              .id = xstrdup(json_text(event, "id")),
	                              .route = owner_present ? json_copy(last) : owner_route()};
	LIST_INSERT_HEAD(&approvals, approval, link);

	bool permission = json_true(event, "permission");
	/* The owner's next private message must not be taken for an answer, and so reach a guest. */
	bool takes_text = !permission && (owner_present || !workspace_is_shared(workspace));
	const cJSON *choices = json_get(event, "choices");
	autofree char *text = format("%s%s", owner_present ? "" : "(From a turn in another chat.)\n\n",
	                             json_text(event, "text"));
	cJSON *message = NULL;
	if (approval->route && open < OPEN_MAX && (takes_text || json_first(choices)))
		approval->question =
		    question_open(&(struct question_plan){approval->route, text, choices, permission,
		                                          takes_text, send_answer, approval},
		                  &message);
	if (!approval->question) {
		log_info("%s: the agent's question can reach no owner, so the answer is no",
		         record_id(last));
		send_answer(approval, NULL);
		return;
	}
	long long timeout = setting_count("approval_timeout") * SECOND;
	if (timeout)
		timer_start(&approval->deadline, timeout, on_timeout, approval);
	send_message(message);
}

void approvals_cancel(const struct driver_process *driver, const char *id)
{
	for (struct approval *approval = LIST_FIRST(&approvals), *next; approval; approval = next) {
		next = LIST_NEXT(approval, link);
		if (approval->driver == driver && (!id || text_equal(id, approval->id)))
			free_approval(approval);
	}
}
