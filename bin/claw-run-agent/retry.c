#include "retry.h"

#include "admission.h"
#include "base/file/file.h"
#include "base/text/text.h"
#include "store/queue/failed.h"
#include "store/queue/queue.h"
#include "store/record/chat_command.h"

#include <errno.h>
#include <unistd.h>

struct request {
	const cJSON *record;
	bool owner, all;
	const char *id; /* of the failed message, or its digest; "" for none */
};

static bool is_meant(const cJSON *failure, const struct request *request)
{
	const cJSON *quote = json_get(request->record, "quote");
	if (request->all || (!*request->id && !quote))
		return true;
	autofree char *digest = record_digest(failure);
	if (*request->id)
		return text_equal(request->id, digest) || json_is(failure, "id", request->id);
	/* A reply to the notice, which ends in the digest, or to the message itself. */
	return strstr(json_text(quote, "text"), digest) ||
	       (json_string(quote, "id") && json_is(failure, "messageId", json_string(quote, "id")));
}

static bool may_retry(const cJSON *failure, const void *context)
{
	const struct request *request = context;
	const char *chat = json_string(failure, "chatId");
	/* Each terminal has a chat id of its own, and a task's answer goes to the owner without one. */
	bool here =
	    json_is(request->record, "channel", CHANNEL_CLI) ||
	    (chat ? json_is(request->record, "chatId", chat) : !json_true(request->record, "group"));
	return here && is_meant(failure, request) && json_is(failure, "failure.queue", "incoming") &&
	       json_is(failure, "channel", record_channel(request->record)) &&
	       text_equal(json_string(failure, "threadId"), json_string(request->record, "threadId")) &&
	       (request->owner ||
	        json_is(failure, "senderId", json_string(request->record, "senderId"))) &&
	       authorize(failure).role != ROLE_STRANGER;
}

struct failure {
	const char *path;
	long long written;
};

/* By when each was written: one that has failed twice would otherwise lose its place. */
static int oldest_first(const void *left, const void *right)
{
	const struct failure *a = left, *b = right;
	return a->written != b->written ? (a->written > b->written) - (a->written < b->written)
	                                : strcmp(a->path, b->path);
}

static struct failure *in_order(const struct strings *paths)
{
	struct failure *failures = xcalloc(paths->count * sizeof *failures);
	for (size_t i = 0; i < paths->count; i++) {
		autojson cJSON *record = file_json(paths->items[i]);
		const char *time = json_get(record, "timestamp") ? "timestamp" : "failure.at";
		failures[i] = (struct failure){paths->items[i], json_integer(record, time)};
	}
	qsort(failures, paths->count, sizeof *failures, oldest_first);
	return failures;
}

/* The last takes the command's place, so that a terminal waits for its answer. */
static void requeue(struct item *command, const struct failure *failures, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		autofree char *error = NULL;
		cJSON *record = queue_read(failures[i].path, &error);
		if (!record) {
			outcome_reply(command, "A failed message cannot be read: %s.",
			              error ? error : strerror(errno));
			return;
		}
		if (json_is(record, "channel", CHANNEL_CLI))
			json_set_string(record, "chatId", json_string(command->record, "chatId"));
		if (!(i + 1 < count ? outcome_queue_for(command, record)
		                    : outcome_requeue(command, record)))
			return;
		unlink(failures[i].path);
	}
}

void retry_command(struct item *item, const struct grant *grant)
{
	autofree char *id = text_trim(xstrdup(chat_command_text(item->record)));
	struct request request = {item->record, grant->role == ROLE_OWNER, !strcasecmp(id, "all"), id};
	autostrings struct strings paths = {0};
	failed_find(may_retry, &request, request.all ? SIZE_MAX : 1, &paths);
	if (!paths.count) {
		outcome_reply(item, "There is nothing to retry.%s",
		              !*id && json_get(item->record, "quote")
		                  ? " What you replied to is no failure, or has been run again already."
		                  : "");
		return;
	}
	if (paths.count > 1) {
		autofree char *text = format("Running %zu messages again, oldest first.", paths.count);
		send_message(record_reply(item->record, text));
	}
	autofree struct failure *failures = in_order(&paths);
	requeue(item, failures, paths.count);
}
