#include "driver/questions.h"

#include "base/text/text.h"
#include "driver/driver.h"
#include "driver/transcript.h"

#define WAITING_MAX 64
#define SHOWN_BYTES ((size_t)1 << 20)
#define NO_ANSWER "No answer came from the user. Say what you need in your reply."

struct request {
	cJSON *key, *line, *questions, *answers;
	bool permission;
	answer_fn *reply;
};

bool questions_ask_each_time;

static struct request waiting[WAITING_MAX]; /* the user is being asked the first */
static size_t count;
static char *shown_id; /* of the question that the user has before them, or NULL */

static const cJSON *open_question(void)
{
	return cJSON_GetArrayItem(waiting->questions, cJSON_GetArraySize(waiting->answers));
}

static const char *label_of(const cJSON *option)
{
	return cJSON_IsString(option) ? option->valuestring : json_string(option, "label");
}

static void show_next(void)
{
	if (shown_id || !count)
		return;
	const cJSON *question = open_question();
	cJSON *choices = cJSON_CreateArray();
	autobuf struct buf text = {0};
	buf_puts(&text, json_text(question, json_get(question, "question") ? "question" : "title"));
	const char *separator = "\n\n";
	json_each (option, json_get(question, "options")) {
		const char *label = label_of(option) ? label_of(option) : "?";
		cJSON_AddItemToArray(choices, cJSON_CreateString(label));
		if (*json_text(option, "description")) {
			buf_printf(&text, "%s- %s: %s", separator, label, json_text(option, "description"));
			separator = "\n";
		}
	}
	shown_id = format("q%lld", clock_unique_us());
	driver_emit(json_make(
	    "{type: question, id: %s, text: %s, choices: %p, permission: %p, multiple: %p, scope: %p}",
	    shown_id, buf_text(&text), choices, waiting->permission ? cJSON_CreateTrue() : NULL,
	    json_true(question, "multiSelect") ? cJSON_CreateTrue() : NULL,
	    waiting->permission ? json_copy(json_get(question, "scope")) : NULL));
}

static void remove_request(size_t index)
{
	struct request *request = &waiting[index];
	cJSON_Delete(request->key);
	cJSON_Delete(request->line);
	cJSON_Delete(request->questions);
	cJSON_Delete(request->answers);
	memmove(request, request + 1, (--count - index) * sizeof *request);
}

static void ask(const cJSON *key, const cJSON *line, const cJSON *questions, bool permission,
                answer_fn *reply)
{
	if (count == WAITING_MAX || !json_first(questions)) {
		reply(line, NULL, "The user cannot be asked now. Say what you need in your answer.");
		return;
	}
	waiting[count++] = (struct request){json_copy(key),      json_copy(line), json_copy(questions),
	                                    cJSON_CreateArray(), permission,      reply};
	show_next();
}

void ask_questions(const cJSON *key, const cJSON *line, const cJSON *questions, answer_fn *reply)
{
	ask(key, line, questions, false, reply);
}

static void ask_with_scope(const cJSON *key, const cJSON *line, const char *text,
                           const cJSON *scope, answer_fn *reply)
{
	if (strlen(text) > SHOWN_BYTES) {
		reply(line, NULL, "This is too long to show to the user. Do it in smaller steps.");
		return;
	}
	autojson cJSON *questions =
	    json_make("[{question: %s, options: [Allow, Deny], scope: %p}]", text, json_copy(scope));
	ask(key, line, questions, true, reply);
}

void ask_approval(const cJSON *key, const cJSON *line, const char *text, answer_fn *reply)
{
	ask_with_scope(key, line, text, NULL, reply);
}

/* Which other requests the user may allow along with this one. Caller frees. */
static cJSON *scope_of(const char *tool, const cJSON *input)
{
	autofree char *name = text_lower(xstrdup(tool));
	const cJSON *subject = tool_subject(input);
	if (subject && text_in(name, "edit write notebookedit")) {
		autofree char *key = format("edit %s", subject->valuestring);
		return json_make("{key: %s, text: %s}", key, "any edit of the same file");
	}
	if (!json_get(input, "command") && !text_equal(name, "shell"))
		return json_make("{key: %s, text: %s}", tool, "any use of this tool");
	autojson cJSON *essence = json_copy(input);
	json_set(essence, "description", NULL);
	json_set(essence, "timeout", NULL);
	autofree char *printed = json_print(essence), *key = format("%s %s", tool, printed);
	return json_make("{key: %s, text: %s}", key, "exactly this command");
}

void ask_permission(const cJSON *key, const cJSON *line, const char *tool, const cJSON *input,
                    answer_fn *reply)
{
	if (!input) {
		reply(line, NULL, "claw cannot read this request, so it cannot show it to the user.");
		return;
	}
	const cJSON *subject = tool_subject(input); /* what matters most goes first */
	autobuf struct buf whole = {0};
	buf_printf(&whole, "%s%s%s", tool, subject ? ": " : "", subject ? subject->valuestring : "");
	json_each (member, input) {
		autofree char *printed = cJSON_IsString(member) ? NULL : json_print(member);
		if (member != subject && member->string)
			buf_printf(&whole, "\n%s: %s", member->string, printed ? printed : member->valuestring);
	}
	autofree char *block = text_code_block(whole.data);
	autofree char *text = format("Allow this?\n\n%s", block);
	autojson cJSON *scope = questions_ask_each_time ? NULL : scope_of(tool, input);
	ask_with_scope(key, line, text, scope, reply);
}

void questions_answer(const cJSON *answer)
{
	if (!json_is(answer, "id", shown_id))
		return;
	replace(&shown_id, NULL);
	const cJSON *choice = json_get(answer, "choice"),
	            *options = json_get(open_question(), "options");
	const char *typed = json_string(answer, "text");
	const char *chosen =
	    cJSON_IsNumber(choice) ? label_of(cJSON_GetArrayItem(options, choice->valueint)) : NULL;
	const char *given = chosen ? chosen : typed;
	if (waiting->permission ? !text_equal(chosen, "Allow") : !given) {
		autofree char *refusal = typed ? format(REFUSED_WITH_REASON "%s", typed)
		                               : xstrdup(chosen ? "The user said no." : NO_ANSWER);
		waiting->reply(waiting->line, NULL, refusal);
		remove_request(0);
	} else {
		cJSON_AddItemToArray(waiting->answers, cJSON_CreateString(given));
		if (!open_question()) {
			waiting->reply(waiting->line, waiting->answers, NULL);
			remove_request(0);
		}
	}
	show_next();
}

void questions_withdraw(const cJSON *key)
{
	for (size_t i = count; i--;) {
		if (key && !cJSON_Compare(key, waiting[i].key, true))
			continue;
		if (!i && shown_id) {
			driver_emit(json_make("{type: withdrawn, id: %s}", shown_id));
			replace(&shown_id, NULL);
		}
		if (!key) /* the agent may still be waiting */
			waiting[i].reply(waiting[i].line, NULL, NO_ANSWER);
		remove_request(i);
	}
	show_next();
}
