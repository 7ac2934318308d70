#include "approval.h"

#include "base/log.h"
#include "base/text/text.h"
#include "outcome.h"
#include "store/question.h"
#include "store/settings/settings.h"
#include "workspace/workspace.h"

#define OPEN_MAX 16    /* for one driver */
#define SCOPE_MAX 4096 /* a key is kept whole, since an agent could forge a match for a digest */

enum {
	ALLOW,
	DENY,
	ALLOW_FOR_SESSION
};

struct approval {
	struct driver_process *driver;
	char *id;
	cJSON *route;
	cJSON *session; /* its info, if the owner may allow this for the rest of it */
	char *scope;    /* the key that such requests share */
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
	free(approval->scope);
	free(approval);
}

/* A NULL answer means no. */
static void send_answer(struct approval *approval, const cJSON *answer)
{
	const cJSON *choice = json_get(answer, "choice");
	driver_process_send(approval->driver,
	                    json_make("{type: answer, id: %s, choice: %p, text: %s}", approval->id,
	                              json_copy(choice), choice ? NULL : json_string(answer, "text")));
	free_approval(approval);
}

static void allow(struct approval *approval)
{
	autojson cJSON *answer = json_make("{choice: %d}", ALLOW);
	send_answer(approval, answer);
}

static void on_answer(void *context, const cJSON *answer)
{
	struct approval *approval = context;
	if (!approval->scope || json_integer(answer, "choice") != ALLOW_FOR_SESSION) {
		send_answer(approval, answer);
		return;
	}
	json_append(approval->session, "allowed", cJSON_CreateString(approval->scope));
	allow(approval);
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

/* Returns the message that asks it, or NULL if it cannot be asked. Caller frees. */
static cJSON *open_question(struct approval *approval, const cJSON *event, const char *workspace,
                            bool owner_present)
{
	bool permission = json_true(event, "permission");
	/*
	 * Elsewhere, the owner's next message is probably about something else. It must not refuse a
	 * request, or reach a guest.
	 */
	bool takes_text = owner_present || (!permission && !workspace_is_shared(workspace));
	autojson cJSON *choices = json_copy(json_get(event, "choices"));
	autobuf struct buf text = {0};
	buf_puts(&text, owner_present ? "" : "(From a turn in another chat.)");
	buf_paragraph(&text, json_text(event, "text"));
	if (permission)
		buf_printf(&text, "\n\nTo refuse with a reason, %s.",
		           takes_text ? "write it" : "reply to this");
	if (approval->scope) {
		buf_printf(&text, " For the session, you allow %s.", json_text(event, "scope.text"));
		cJSON_AddItemToArray(choices, cJSON_CreateString("Allow for the session"));
	}
	cJSON *message = NULL;
	if (approval->route && (takes_text || json_first(choices)))
		approval->question = question_open(
		    &(struct question_plan){.route = approval->route,
		                            .text = buf_text(&text),
		                            .choices = choices,
		                            .permission = permission,
		                            .multiple = !permission && json_true(event, "multiple") &&
		                                        json_first(choices),
		                            .takes_text = takes_text,
		                            .takes_replies = true,
		                            .workspace = workspace,
		                            .answered = on_answer,
		                            .context = approval},
		    &message);
	return message;
}

void approval_ask(struct driver_process *driver, const cJSON *event, const char *workspace,
                  const cJSON *last, bool owner_present, cJSON *session)
{
	int open = 0;
	struct approval *approval;
	LIST_FOREACH (approval, &approvals, link)
		open += approval->driver == driver;
	const char *key = json_true(event, "permission") ? json_string(event, "scope.key") : NULL;
	approval = xcalloc(sizeof *approval);
	*approval = (struct approval){.driver = driver,
	                              .id = xstrdup(json_text(event, "id")),
	                              .route = owner_present ? json_copy(last) : owner_route(),
	                              .session = session,
	                              .scope = key && session && strlen(key) <= SCOPE_MAX ? xstrdup(key)
	                                                                                  : NULL};
	LIST_INSERT_HEAD(&approvals, approval, link);
	if (approval->scope && json_has(json_get(session, "allowed"), approval->scope)) {
		log_info("%s: the owner has allowed this request for the session", record_id(last));
		allow(approval);
		return;
	}
	cJSON *message =
	    open < OPEN_MAX ? open_question(approval, event, workspace, owner_present) : NULL;
	if (!message) {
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
