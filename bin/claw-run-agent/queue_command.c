#include "queue_command.h"

#include "base/log.h"
#include "base/text/text.h"
#include "lane.h"
#include "store/queue/queue.h"
#include "store/record/chat_command.h"
#include "turn.h"
#include "withdraw.h"

#define LISTED_MAX 20
#define WITH_BUTTONS_MAX 6
#define OPENING_UNITS 60

/* NULL if its file has gone. Caller frees. */
static cJSON *read_record(const struct item *item)
{
	autofree char *error = NULL;
	return item->record ? json_copy(item->record) : queue_read(item->path, &error);
}

static void add_line(struct buf *lines, const char *label, const cJSON *record)
{
	const char *source = json_string(record, json_get(record, "task") ? "task" : "source");
	const char *file = json_text(json_first(json_get(record, "files")), "name");
	autofree char *opening = text_clip(
	    text_blank(record_message(record)) ? file : record_message(record), OPENING_UNITS);
	autofree char *text =
	    format("%s %s%s%s", label, source ? source : "", source ? ": " : "", opening);
	autofree char *line = text_one_line(text);
	buf_printf(lines, "%s%s", lines->length ? "\n" : "", line);
}

/* A button names its message by digest, as the numbers change when a turn ends. */
static void add_button(cJSON *reply, const char *verb, size_t number, const cJSON *record)
{
	autofree char *digest = record_digest(record), *label = format("%s %zu", verb, number);
	autofree char *action = text_lower(xstrdup(verb));
	record_add_button(reply, label, "/queue %s %s", action, digest);
}

static void reply_with_list(struct item *command, const char *workspace, const char *preface)
{
	autofree struct item **items = lane_items(workspace);
	const cJSON *running = turn_record(lane_running(workspace));
	cJSON *outcome = record_outcome(command->record, "");
	autobuf struct buf lines = {0};
	if (running)
		add_line(&lines, "Now:", running);
	size_t count = 0;
	bool any_held = false;
	for (; items[count]; count++) {
		any_held |= items[count]->held != NOT_HELD;
		autojson cJSON *record = count < LISTED_MAX ? read_record(items[count]) : NULL;
		if (!record)
			continue;
		autofree char *label = format("%zu.%s", count + 1, items[count]->held ? " (held)" : "");
		add_line(&lines, label, record);
		if (count < WITH_BUTTONS_MAX)
			add_button(outcome, "Cancel", count + 1, record);
		if (count < WITH_BUTTONS_MAX && count)
			add_button(outcome, "First", count + 1, record);
	}
	autobuf struct buf text = {0};
	if (count)
		buf_printf(&text, "%s%zu waiting in %s.", preface, count, workspace);
	else
		buf_printf(&text, "%sNothing waits in %s.", preface, workspace);
	autofree char *list = lines.length ? text_code_block(lines.data) : xstrdup("");
	buf_paragraph(&text, list);
	if (any_held)
		buf_paragraph(&text, "What is held waits for its agent. /status says why.");
	if (count > WITH_BUTTONS_MAX)
		buf_paragraph(&text, "For the rest, send `/queue cancel N` or `/queue first N`.");
	json_set_string(outcome, "message", text.data);
	outcome_commit(command, outcome, NULL, NULL);
}

/* By its number in the list, or its digest. It is returned with its record loaded, or NULL. */
static struct item *find_waiting(const char *workspace, const char *wanted)
{
	autofree struct item **items = lane_items(workspace);
	for (size_t i = 0; items[i]; i++) {
		struct item *item = items[i];
		autojson cJSON *named = json_make("{id: %s}", item->id);
		autofree char *digest = record_digest(named), *number = format("%zu", i + 1);
		if (!text_equal(wanted, digest) && !text_equal(wanted, number))
			continue;
		return item_load(item) ? item : NULL;
	}
	return NULL;
}

static void put_first(struct item *item, const char *workspace)
{
	json_set(item->record, "first", cJSON_CreateTrue());
	if (item_may_be_saved(item) && !item_save(item))
		log_warn("%s: it is first only until a restart: %s", record_id(item->record),
		         strerror(errno));
	lane_add(workspace, item);
}

void queue_command(struct item *item, const struct grant *grant)
{
	const char *workspace = grant->workspace;
	autofree char *text = text_lower(xstrdup(chat_command_text(item->record)));
	autostrings struct strings words = {0};
	strings_split(&words, text, TEXT_SPACE);
	if (words.count && (words.count != 2 || !text_in(words.items[0], "cancel first"))) {
		outcome_reply(item, "Send `/queue`, `/queue cancel N` or `/queue first N`.");
		return;
	}
	struct item *waiting = words.count ? find_waiting(workspace, words.items[1]) : NULL;
	if (waiting) {
		lane_remove(workspace, waiting);
		if (text_equal(words.items[0], "cancel"))
			withdraw(waiting);
		else
			put_first(waiting, workspace);
	}
	reply_with_list(item, workspace,
	                words.count && !waiting ? "That message is not waiting. " : "");
}
