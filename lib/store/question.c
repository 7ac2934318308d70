#include "store/question.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/file/watch.h"
#include "base/text/text.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"

#include <errno.h>
#include <sys/queue.h>
#include <unistd.h>

#define LONGEST_LABEL 1000
#define CLOCK_SLACK (5 * SECOND) /* between a platform's clock and ours */

struct question {
	char *id;
	int lock;
	bool answered;
	struct question_plan plan;
	LIST_ENTRY(question) link;
};

static LIST_HEAD(, question) open_questions;

static char *question_file(const char *id, const char *suffix)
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

static cJSON *message_for(const struct question *question)
{
	cJSON *message = record_reply(question->plan.route, question->plan.text);
	cJSON *buttons = cJSON_CreateArray();
	int number = 0;
	json_each (choice, question->plan.choices) {
		autofree char *data = format("/answer %s %d", question->id, ++number);
		cJSON_AddItemToArray(
		    buttons, json_make("{label: %s, data: %s}", cJSON_GetStringValue(choice), data));
	}
	json_set(message, "buttons", buttons);
	json_set(message, "question", cJSON_CreateTrue());
	json_set_string(message, "questionId", question->id);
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
	autojson cJSON *open =
	    json_make("{channel: %s, chatId: %s, threadId: %s, at: %lld, choices: %p, permission: %p, "
	              "takesText: %p}",
	              record_channel(plan->route), json_string(plan->route, "chatId"),
	              json_string(plan->route, "threadId"), clock_now(), json_copy(plan->choices),
	              cJSON_CreateBool(plan->permission), cJSON_CreateBool(plan->takes_text));
	autofree char *text = json_print(open);
	question->lock = lock_open(path);
	if (question->lock < 0 || !lock_try(question->lock) ||
	    !fd_write(question->lock, text, strlen(text))) {
		int error = errno;
		question_close(question);
		errno = error;
		return NULL;
	}
	*message = message_for(question);
	return question;
}

static void remove_files(const char *id)
{
	autofree char *path = question_file(id, "json");
	autofree char *answer = question_file(id, "answer");
	autofree char *sent = question_file(id, "sent");
	unlink(path);
	unlink(answer);
	unlink(sent);
}

void question_close(struct question *question)
{
	LIST_REMOVE(question, link);
	remove_files(question->id);
	close_indirect(&question->lock);
	free(question->id);
	free(question);
}

static cJSON *read_if_open(const char *id)
{
	autofree char *path = question_file(id, "json");
	cJSON *open = text_is_name(id) ? file_json(path) : NULL;
	if (!open || lock_held(path))
		return open;
	remove_files(id); /* its asker has died */
	cJSON_Delete(open);
	return NULL;
}

bool question_note_sent(const cJSON *message, const char *message_id)
{
	const char *id = json_string(message, "questionId");
	autojson cJSON *open = id ? read_if_open(id) : NULL;
	if (!open)
		return true;
	autojson cJSON *sent = json_make("{messageId: %s, at: %lld}", message_id, clock_now());
	autofree char *path = question_file(id, "sent"), *text = json_print(sent);
	return file_replace(path, text, FILE_UNSYNCED);
}

static const char *label_of(const cJSON *open, long choice)
{
	json_each (label, json_get(open, "choices"))
		if (--choice == 0)
			return label->valuestring;
	return NULL;
}

/* Returns the text that confirms it, or NULL if the question has an answer already. */
static char *save_answer(const char *id, const cJSON *open, long choice, const char *words)
{
	const char *label = label_of(open, choice);
	autojson cJSON *answer = label ? json_make("{choice: %d, text: %s}", (int)choice - 1, label)
	                               : json_make("{text: %s}", words);
	autofree char *path = question_file(id, "answer");
	autofree char *text = json_print(answer);
	if (file_exists(path))
		return NULL;
	if (!file_replace(path, text, FILE_UNSYNCED))
		return format("The answer cannot be saved: %s. Give it again.", strerror(errno));
	if (json_true(open, "permission"))
		return xstrdup(choice == 1 ? "Allowed." : "Denied.");
	return label ? format("Answered: %s", label) : xstrdup("Answered.");
}

char *question_press(const char *id, long choice)
{
	autojson cJSON *open = read_if_open(id);
	return label_of(open, choice) ? save_answer(id, open, choice, NULL) : NULL;
}

static long choice_labelled(const cJSON *open, const char *words)
{
	long number = 0;
	json_each (label, json_get(open, "choices"))
		if (number++, label->valuestring && strcasecmp(label->valuestring, words) == 0)
			return number;
	return 0;
}

/* The choice that a typed message names, counted from 1, or 0. */
static long choice_in(const cJSON *open, const cJSON *record)
{
	autofree char *words = text_lower(text_trim(xstrndup(record_message(record), LONGEST_LABEL)));
	if (!choice_labelled(open, words) && (text_ends(words, ".") || text_ends(words, "!")))
		words[strlen(words) - 1] = '\0';
	long number = choice_labelled(open, words);
	if (number)
		return number;
	if (json_true(open, "permission") && text_in(words, "y yes n no"))
		return *words == 'y' ? 1 : 2;
	char *end;
	number = strtol(words, &end, 10);
	return *end || !label_of(open, number) ? 0 : number;
}

static bool is_in_chat(const cJSON *record, const cJSON *open)
{
	const char *chat = json_string(open, "chatId");
	return json_is(open, "channel", record_channel(record)) &&
	       (chat ? json_is(record, "chatId", chat) : !json_true(record, "group")) &&
	       text_equal(json_string(open, "threadId"), json_string(record, "threadId"));
}

/* The unanswered questions in a message's chat, newest first, each with its id. Caller frees. */
static cJSON *open_in_chat(const cJSON *record)
{
	autofree char *directory = home_path("state/questions");
	autostrings struct strings names = {0};
	directory_list(directory, &names);
	cJSON *found = cJSON_CreateArray();
	for (size_t i = names.count; i-- > 0;) {
		if (!text_ends(names.items[i], ".json"))
			continue;
		autofree char *id = xstrndup(names.items[i], strcspn(names.items[i], "."));
		autofree char *answer = question_file(id, "answer");
		autojson cJSON *open = file_exists(answer) ? NULL : read_if_open(id);
		if (!open || !is_in_chat(record, open))
			continue;
		json_set_string(open, "id", id);
		cJSON_AddItemToArray(found, json_copy(open));
	}
	return found;
}

/* Ids that are numbers rise from one message to the next. Returns 0 for any other. */
static unsigned long long message_number(const cJSON *message)
{
	char *end;
	unsigned long long number = strtoull(json_text(message, "messageId"), &end, 10);
	return *end ? 0 : number;
}

/* Whether the question was in the chat when the message was written, and no other is quoted. */
static bool could_answer(const cJSON *record, const cJSON *open)
{
	autofree char *path = question_file(json_text(open, "id"), "sent");
	autojson cJSON *sent = file_json(path);
	/* A terminal, a script and a sender in another home do not note that they have sent it. */
	if (!sent && manifest_find(CHANNEL_MANIFESTS, record_channel(record)) &&
	    !json_true(record, "remote"))
		return false;
	if (json_string(sent, "messageId") && json_string(record, "quote.id"))
		return json_is(sent, "messageId", json_string(record, "quote.id"));
	if (message_number(sent) && message_number(record))
		return message_number(record) > message_number(sent);
	long long written = json_integer(record, "timestamp");
	return !written || written + CLOCK_SLACK >= json_integer(sent ? sent : open, "at");
}

/* The open question that a message answers, with its id, or NULL. Caller frees. */
static cJSON *answered_by(const cJSON *record)
{
	if (json_get(record, "kind") || json_true(record, "forwarded") ||
	    record_has_own(record, "files"))
		return NULL;
	autojson cJSON *questions = open_in_chat(record);
	json_each (open, questions)
		if (could_answer(record, open))
			return choice_in(open, record) || json_true(open, "takesText") ? json_copy(open) : NULL;
	return NULL;
}

bool question_waits_in(const cJSON *record)
{
	autojson cJSON *questions = open_in_chat(record);
	return json_first(questions);
}

bool question_accepts(const cJSON *record)
{
	autojson cJSON *open = answered_by(record);
	return open;
}

char *question_reply(const cJSON *record)
{
	autojson cJSON *open = answered_by(record);
	return open ? save_answer(json_text(open, "id"), open, choice_in(open, record),
	                          record_message(record))
	            : NULL;
}
