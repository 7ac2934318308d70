#include "channel/recent.h"

#include "base/process/clock.h"
#include "base/text/text.h"
#include "store/record/chat_command.h"

#define KEPT 256
#define TOGETHER (2 * SECOND) /* some platforms give times in whole seconds */

static struct entry {
	char *id;
	uint64_t speaker, fingerprint;
	long long written;
	bool forwarded, comment;
} entries[KEPT];
static size_t added;

/* 0 is the newest. NULL past the oldest. */
static struct entry *entry_at(size_t age)
{
	return age < added && age < KEPT ? &entries[(added - 1 - age) % KEPT] : NULL;
}

static struct entry *find(const char *id)
{
	struct entry *entry;
	for (size_t age = 0; (entry = entry_at(age)) && !text_equal(entry->id, id);)
		age++;
	return entry;
}

static uint64_t speaker_of(const cJSON *record)
{
	autofree char *key = format("%s %s %s", json_text(record, "chatId"),
	                            json_text(record, "threadId"), json_text(record, "senderId"));
	return text_hash(key);
}

uint64_t recent_fingerprint(const cJSON *record)
{
	uint64_t hash = text_hash(record_message(record));
	json_each (file, json_get(record, "fetch"))
		if (!json_true(file, "quoted"))
			hash = hash * 31 + (uint64_t)json_integer(file, "size");
	return hash;
}

void recent_add(const cJSON *record, uint64_t fingerprint)
{
	if (json_get(record, "kind")) {
		struct entry *edited =
		    json_is(record, "kind", "edit") ? find(json_text(record, "amends")) : NULL;
		if (edited)
			edited->fingerprint = fingerprint;
		return;
	}
	struct entry *entry = &entries[added++ % KEPT];
	free(entry->id);
	*entry = (struct entry){.id = xstrdup(record_id(record)),
	                        .speaker = speaker_of(record),
	                        .fingerprint = fingerprint,
	                        .written = json_integer(record, "timestamp"),
	                        .forwarded = json_true(record, "forwarded"),
	                        .comment = is_comment(record)};
}

const uint64_t *recent_find(const char *id)
{
	const struct entry *entry = find(id);
	return entry ? &entry->fingerprint : NULL;
}

const char *recent_comment_on(const cJSON *forward)
{
	uint64_t speaker = speaker_of(forward);
	const struct entry *entry;
	for (size_t age = 0;
	     (entry = entry_at(age)) && (entry->speaker != speaker || entry->forwarded);)
		age++;
	return entry && entry->comment &&
	               llabs(json_integer(forward, "timestamp") - entry->written) <= TOGETHER
	           ? entry->id
	           : NULL;
}

bool is_comment(const cJSON *record)
{
	struct chat_command command;
	return !json_get(record, "kind") && !json_true(record, "forwarded") &&
	       !chat_command_read(record, &command);
}

bool written_together(const cJSON *earlier, const cJSON *later)
{
	return speaker_of(earlier) == speaker_of(later) &&
	       llabs(json_integer(later, "timestamp") - json_integer(earlier, "timestamp")) <= TOGETHER;
}
