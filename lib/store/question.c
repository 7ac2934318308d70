#include "store/question.h"

#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/text/text.h"
#include "store/settings/home.h"

#include <errno.h>
#include <sys/queue.h>
#include <unistd.h>

struct question {
	char *id;
	int lock;
	bool answered;
	struct question_plan plan;
	LIST_ENTRY(question) link;
};

static LIST_HEAD(, question) open_questions;

char *question_file(const char *id, const char *suffix)
{
	return home_path("state/questions/%s.%s", id, suffix);
}

static void collect_answers(void *context, const char *name, bool finished)
{
	struct question *question;
	LIST_FOREACH (question, &open_questions, link) {
		autofree char *path = question_file(question->id, "answer");
		autojson cJSON *answer = question->answered ? NULL : file_json(path);
		if (answer) {
			question->answered = true;
			question->plan.answered(question->plan.context, answer);
			collect_answers(context, name, finished); /* the list may have changed */
			return;
		}
	}
}

/* The file's content. Caller frees. */
static cJSON *describe(const struct question_plan *plan)
{
	cJSON *choices = json_copy(plan->choices);
	if (plan->multiple)
		cJSON_AddItemToArray(choices, cJSON_CreateString("Done"));
	return json_make(
	    "{channel: %s, chatId: %s, threadId: %s, at: %lld, workspace: %s, choices: %p, "
	    "permission: %p, multiple: %p, takesText: %p, takesReplies: %p}",
	    record_channel(plan->route), json_string(plan->route, "chatId"),
	    json_string(plan->route, "threadId"), clock_now(), plan->workspace, choices,
	    cJSON_CreateBool(plan->permission), cJSON_CreateBool(plan->multiple),
	    cJSON_CreateBool(plan->takes_text), cJSON_CreateBool(plan->takes_replies));
}

static void mark_as_question(cJSON *message, const char *id)
{
	json_set(message, "question", cJSON_CreateTrue());
	json_set_string(message, "questionId", id);
}

static cJSON *message_for(const struct question *question, const cJSON *choices)
{
	autobuf struct buf text = {0};
	buf_puts(&text, question->plan.text);
	if (question->plan.multiple)
		buf_paragraph(&text, "Choose any number and then Done, or write their numbers, as in 1 2.");
	cJSON *message = record_reply(question->plan.route, buf_text(&text));
	int number = 0;
	json_each (choice, choices)
		record_add_button(message, cJSON_GetStringValue(choice), "/answer %s %d", question->id,
		                  ++number);
	mark_as_question(message, question->id);
	return message;
}

struct question *question_open(const struct question_plan *plan, cJSON **message)
{
	static bool watching;
	autofree char *directory = home_path("state/questions");
	if (!watching)
		watch_directory(directory, collect_answers, NULL);
	watching = true;

	struct question *question = xcalloc(sizeof *question);
	*question = (struct question){.id = record_new_id(), .plan = *plan};
	LIST_INSERT_HEAD(&open_questions, question, link);
	autofree char *path = question_file(question->id, "json");
	autojson cJSON *open = describe(plan);
	autofree char *text = json_print(open);
	question->lock = lock_open(path);
	if (question->lock < 0 || !lock_try(question->lock) ||
	    !fd_write(question->lock, text, strlen(text))) {
		int error = errno;
		question_close(question);
		errno = error;
		return NULL;
	}
	*message = message_for(question, json_get(open, "choices"));
	return question;
}

void question_post(const char *id, const struct question_plan *plan, cJSON *message)
{
	autojson cJSON *open = describe(plan);
	json_set(open, "lasting", cJSON_CreateTrue());
	autofree char *path = question_file(id, "json");
	if (file_replace_json(path, open, FILE_UNSYNCED))
		mark_as_question(message, id);
}

void question_remove(const char *id)
{
	static const char *const suffixes[] = {"json", "answer", "sent", "chosen"};
	for (size_t i = 0; i < COUNT(suffixes); i++) {
		autofree char *path = question_file(id, suffixes[i]);
		unlink(path);
	}
}

void question_close(struct question *question)
{
	LIST_REMOVE(question, link);
	question_remove(question->id);
	close_indirect(&question->lock);
	free(question->id);
	free(question);
}

cJSON *question_read(const char *id)
{
	autofree char *path = question_file(id, "json");
	cJSON *open = text_is_name(id) ? file_json(path) : NULL;
	if (!open || json_true(open, "lasting") || lock_held(path))
		return open;
	question_remove(id); /* its asker has died */
	cJSON_Delete(open);
	return NULL;
}

bool question_note_sent(const cJSON *message, const char *message_id)
{
	const char *id = json_string(message, "questionId");
	autojson cJSON *open = id ? question_read(id) : NULL;
	if (!open)
		return true;
	autojson cJSON *sent = json_make("{messageId: %s, at: %lld}", message_id, clock_now());
	autofree char *path = question_file(id, "sent");
	return file_replace_json(path, sent, FILE_UNSYNCED);
}
