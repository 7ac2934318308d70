#include "plan.h"

#include "answer_match.h"
#include "base/text/text.h"
#include "store/question.h"
#include "turn_command.h"
#include "workspace/open_plan.h"
#include "workspace/session.h"

#define COMMAND "/plan %s %s" /* with a choice's option, and the plan's id */
#define APPROVE "--approve "
#define WRITE_A_PLAN                                                                               \
	"[claw] Your owner wants a plan for this, and nothing can be changed in this turn. Read what " \
	"you need, and end with the whole plan, even if you only revise an earlier one. claw will "    \
	"ask them to approve it."
#define NOT_APPROVED "[claw] Your plan has not been approved. Do not carry it out in this turn."

static const struct {
	const char *label, *option;
} choices[] = {{"Approve", "--approve"}, {"Revise", "--revise"}, {"Drop", "--drop"}};

/* The command of the button that the message names, or NULL. Caller frees. */
static char *command_typed(const cJSON *record, const struct grant *grant)
{
	autofree char *topic = session_topic(record);
	autojson cJSON *plan = open_plan_read(grant->workspace, topic);
	long choice = plan ? answer_choice(json_text(plan, "id"), record) : 0;
	return choice ? format(COMMAND, choices[choice - 1].option, json_text(plan, "id")) : NULL;
}

/* It waits its turn, so that it comes after any revision that was written before it. */
static void queue_as_command(struct item *item, const struct grant *grant)
{
	autofree char *command = command_typed(item->record, grant);
	cJSON *record = json_copy(item->record);
	if (command)
		json_set_string(record, "message", command);
	outcome_requeue(item, record);
}

static bool is_from_owner(const cJSON *record, const struct grant *grant)
{
	return grant->role == ROLE_OWNER && record_is_live(record);
}

item_handler *plan_choice_handler(const cJSON *record, const struct grant *grant)
{
	autofree char *command = is_from_owner(record, grant) ? command_typed(record, grant) : NULL;
	return command ? queue_as_command : NULL;
}

/* What follows /plan, or NULL for any other message. Caller frees. */
static char *arguments_of(const cJSON *record, const struct grant *grant)
{
	struct turn_command command = turn_command_read(record, grant->role);
	return command.plans ? text_trim(xstrdup(command.text)) : NULL;
}

bool plan_admit(struct item *item, const struct grant *grant)
{
	autofree char *words = arguments_of(item->record, grant);
	if (!words)
		return true;
	autofree char *topic = session_topic(item->record);
	autojson cJSON *plan = open_plan_read(grant->workspace, topic);
	bool approves = text_starts(words, APPROVE), revises = text_starts(words, "--revise ");
	bool drops = text_starts(words, "--drop ") || strcasecmp(words, "off") == 0;
	bool open = plan && !json_true(plan, "approved");
	if (approves ? json_is(plan, "id", words + strlen(APPROVE)) : !revises && !drops)
		return true;
	if (drops)
		open_plan_save(grant->workspace, topic, NULL);
	outcome_reply(item, !open     ? "No plan is open."
	                    : drops   ? "The plan is dropped."
	                    : revises ? "Write what should change."
	                              : "That plan has been revised. Approve the newest one.");
	return false;
}

static void ask_to_carry_out(cJSON *prompt, const cJSON *plan)
{
	autofree char *quoted = text_code_block(json_text(plan, "text"));
	autofree char *text = format("I approve this plan. Carry it out now.\n\n%s", quoted);
	json_set_string(prompt, "text", text);
}

/* Keeps the owner's later messages read-only, even if no plan comes of this turn. */
static void keep_open(const cJSON *record, const char *workspace)
{
	autofree char *topic = session_topic(record);
	autojson cJSON *plan = open_plan_read(workspace, topic), *unwritten = cJSON_CreateObject();
	if (!plan || json_true(plan, "approved"))
		open_plan_save(workspace, topic, unwritten);
}

enum plan_role plan_begin_turn(const cJSON *record, const struct grant *grant, cJSON *prompt)
{
	autofree char *topic = session_topic(record), *words = arguments_of(record, grant);
	autojson cJSON *plan = open_plan_read(grant->workspace, topic);
	if (words && text_starts(words, APPROVE) && json_is(plan, "id", words + strlen(APPROVE))) {
		json_set(plan, "approved", cJSON_CreateTrue()); /* it is kept for a /retry */
		open_plan_save(grant->workspace, topic, plan);
		ask_to_carry_out(prompt, plan);
		return PLAN_CARRIES_OUT;
	}
	if (words) {
		keep_open(record, grant->workspace);
		return PLAN_WRITES;
	}
	if (!plan || json_true(plan, "approved") || json_is(prompt, "type", "compact"))
		return PLAN_NONE;
	return is_from_owner(record, grant) ? PLAN_WRITES : PLAN_IS_OPEN;
}

void plan_add_context(enum plan_role role, cJSON *prompt)
{
	if (!json_get(prompt, "context") || (role != PLAN_WRITES && role != PLAN_IS_OPEN))
		return;
	autofree char *context = format("%s\n\n%s", json_text(prompt, "context"),
	                                role == PLAN_WRITES ? WRITE_A_PLAN : NOT_APPROVED);
	json_set_string(prompt, "context", context);
}

void plan_end_turn(enum plan_role role, const cJSON *record, const char *workspace)
{
	if (role == PLAN_WRITES) /* again, as the agent may have lost its session */
		keep_open(record, workspace);
}

void plan_answered(enum plan_role role, cJSON *outcome, const char *workspace)
{
	autofree char *topic = session_topic(outcome);
	if (role == PLAN_CARRIES_OUT)
		open_plan_save(workspace, topic, NULL);
	if (role != PLAN_WRITES)
		return;
	autofree char *id = record_new_id();
	autojson cJSON *plan = json_make("{id: %s, text: %s}", id, record_message(outcome));
	open_plan_save(workspace, topic, plan);
	autojson cJSON *labels = cJSON_CreateArray();
	for (size_t i = 0; i < COUNT(choices); i++) {
		cJSON_AddItemToArray(labels, cJSON_CreateString(choices[i].label));
		record_add_button(outcome, choices[i].label, COMMAND, choices[i].option, id);
	}
	question_post(id,
	              &(struct question_plan){.route = outcome, .choices = labels, .permission = true},
	              outcome);
}
