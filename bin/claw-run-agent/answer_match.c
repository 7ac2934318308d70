#include "answer_match.h"

#include "base/file/directory.h"
#include "base/file/file.h"
#include "base/process/clock.h"
#include "base/text/text.h"
#include "store/question.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"

#include <errno.h>

#define LONGEST_LABEL 1000
#define CLOCK_SLACK (5 * SECOND) /* between a platform's clock and ours */
#define CANNOT_SAVE "The answer cannot be saved: %s. Give it again."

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
	if (file_exists(path))
		return NULL;
	if (!file_replace_json(path, answer, FILE_UNSYNCED))
		return format(CANNOT_SAVE, strerror(errno));
	if (json_true(open, "permission"))
		return xstrdup(!label        ? "Denied. The agent is told what you wrote."
		               : choice == 2 ? "Denied."
		                             : "Allowed.");
	return label ? format("Answered: %s", label) : xstrdup("Answered.");
}

/* Of a question that takes several answers, the choices made so far: a member for each number. */
static cJSON *chosen_so_far(const char *id)
{
	autofree char *path = question_file(id, "chosen");
	cJSON *chosen = file_json(path);
	return chosen ? chosen : cJSON_CreateObject();
}

static char *labels_of(const cJSON *open, const cJSON *chosen)
{
	struct buf labels = {0};
	for (long choice = 1; label_of(open, choice + 1); choice++) { /* the last is Done */
		autofree char *key = format("%ld", choice);
		if (json_get(chosen, key))
			buf_printf(&labels, "%s%s", labels.length ? ", " : "", label_of(open, choice));
	}
	buf_puts(&labels, labels.length ? "" : "none of these");
	return buf_take(&labels);
}

static char *choose_one_more(const char *id, const cJSON *open, long choice)
{
	autojson cJSON *chosen = chosen_so_far(id);
	autofree char *key = format("%ld", choice);
	json_set(chosen, key, json_get(chosen, key) ? NULL : cJSON_CreateTrue());
	autofree char *labels = labels_of(open, chosen);
	if (!label_of(open, choice + 1))
		return save_answer(id, open, 0, labels);
	autofree char *path = question_file(id, "chosen");
	return file_replace_json(path, chosen, FILE_UNSYNCED)
	           ? format("So far: %s. Choose more, or Done.", labels)
	           : format(CANNOT_SAVE, strerror(errno));
}

char *answer_with_choice(const char *id, long choice)
{
	autojson cJSON *open = question_read(id);
	if (!label_of(open, choice))
		return NULL;
	return json_true(open, "multiple") ? choose_one_more(id, open, choice)
	                                   : save_answer(id, open, choice, NULL);
}

static long choice_labelled(const cJSON *open, const char *words)
{
	long number = 0;
	json_each (label, json_get(open, "choices"))
		if (number++, label->valuestring && strcasecmp(label->valuestring, words) == 0)
			return number;
	return 0;
}

/* The choice that typed words name, counted from 1, or 0. */
static long choice_in(const cJSON *open, const char *typed)
{
	autofree char *words = text_lower(text_trim(xstrndup(typed, LONGEST_LABEL)));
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

/* The labels for a list such as "1 3" or "tea, cake", or NULL if it is none. Caller frees. */
static char *labels_listed(const cJSON *open, const char *typed)
{
	if (!json_true(open, "multiple"))
		return NULL;
	autostrings struct strings items = {0};
	bool numbers = !typed[strspn(typed, TEXT_DIGITS TEXT_SPACE ",")];
	strings_split(&items, typed, numbers ? TEXT_SPACE "," : ",\n");
	autojson cJSON *chosen = chosen_so_far(json_text(open, "id"));
	for (size_t i = 0; i < items.count; i++) {
		long choice = choice_in(open, items.items[i]);
		if (!choice)
			return NULL;
		autofree char *key = format("%ld", choice);
		json_set(chosen, key, cJSON_CreateTrue());
	}
	return items.count ? labels_of(open, chosen) : NULL;
}

char *answer_with_words(const cJSON *question, const char *words)
{
	const char *id = json_text(question, "id");
	long choice = choice_in(question, words);
	if (choice)
		return answer_with_choice(id, choice);
	autofree char *labels = labels_listed(question, words);
	return save_answer(id, question, 0, labels ? labels : words);
}

static bool is_in_chat(const cJSON *record, const cJSON *open)
{
	const char *chat = json_string(open, "chatId"), *thread = json_string(record, "threadId");
	/* On some platforms, to reply to a message is to open a thread under it. */
	bool opens_thread = json_is(record, "quote.id", thread) && !json_get(open, "threadId");
	return json_is(open, "channel", record_channel(record)) &&
	       (chat ? json_is(record, "chatId", chat) : !json_true(record, "group")) &&
	       (opens_thread || text_equal(json_string(open, "threadId"), thread));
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
		autojson cJSON *open = file_exists(answer) ? NULL : question_read(id);
		if (!open || json_true(open, "lasting") || !is_in_chat(record, open))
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

static cJSON *read_sent(const cJSON *open)
{
	autofree char *path = question_file(json_text(open, "id"), "sent");
	return file_json(path);
}

static bool quotes(const cJSON *record, const cJSON *sent)
{
	return json_string(sent, "messageId") &&
	       json_is(record, "quote.id", json_text(sent, "messageId"));
}

/* Whether the question was in the chat when the message was written, and no other is quoted. */
static bool could_answer(const cJSON *record, const cJSON *open)
{
	autojson cJSON *sent = read_sent(open);
	if (json_get(record, "kind") || json_true(record, "forwarded"))
		return false;
	/* A terminal, a script and a sender in another home do not note that they have sent it. */
	if (!sent && manifest_find(CHANNEL_MANIFESTS, record_channel(record)) &&
	    !json_true(record, "remote"))
		return false;
	if (json_string(sent, "messageId") && json_string(record, "quote.id"))
		return quotes(record, sent);
	if (message_number(sent) && message_number(record))
		return message_number(record) > message_number(sent);
	long long written = json_integer(record, "timestamp");
	return !written || written + CLOCK_SLACK >= json_integer(sent ? sent : open, "at");
}

static bool accepts(const cJSON *open, const cJSON *record)
{
	autojson cJSON *sent = read_sent(open);
	if (json_true(open, "takesText") || (json_true(open, "takesReplies") && quotes(record, sent)))
		return true;
	autofree char *labels = labels_listed(open, record_message(record));
	return !record_has_own(record, "files") && (labels || choice_in(open, record_message(record)));
}

cJSON *answer_find_question(const cJSON *record)
{
	autojson cJSON *questions = open_in_chat(record);
	json_each (open, questions)
		if (could_answer(record, open))
			return accepts(open, record) ? json_copy(open) : NULL;
	return NULL;
}

bool answer_is_awaited(const cJSON *record)
{
	autojson cJSON *questions = open_in_chat(record);
	return json_first(questions);
}

long answer_choice(const char *id, const cJSON *record)
{
	autojson cJSON *open = question_read(id);
	if (!open || !is_in_chat(record, open) || record_has_own(record, "files"))
		return 0;
	json_set_string(open, "id", id);
	return could_answer(record, open) ? choice_in(open, record_message(record)) : 0;
}
