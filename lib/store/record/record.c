#include "store/record/record.h"

#include "base/file/descriptor.h"
#include "base/log.h"
#include "base/process/stream.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

#include <unistd.h>

#define ID_MAX 200 /* as a file name, with room for what is added to it */

static const char *const id_fields[] = {"id",        "chatId",   "threadId",
                                        "messageId", "senderId", "parentId"};
static const char *const flag_fields[] = {"group",    "addressed", "forwarded",
                                          "progress", "isolated",  "wait"};
static const char *const other_fields[] = {"channel", "message",  "sender", "timestamp",
                                           "kind",    "provider", "model"};

/* What describes one message, and so does not carry over to its reply. */
static const char *const content_fields[] = {
    "id",      "kind",  "files",    "quote",      "forwarded", "buttons", "progress", "delivery",
    "failure", "error", "question", "questionId", "doubtful",  "remote",  "amends",   "author",
    "joined",  "first", "cut",      "held",       "sentTo",    "steers",  "changed",  "typed"};

/*
 * Corrects the letter case of known keys: with "chatid", a reply would go to the wrong chat.
 * A key that is given twice is refused, because jq would read the last and we the first.
 */
static char *normalise_keys(cJSON *record, const char *const fields[], size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const cJSON *first = cJSON_GetObjectItem(record, fields[i]);
		for (const cJSON *later = first; later && (later = later->next);)
			if (strcasecmp(later->string, fields[i]) == 0)
				return format("\"%s\" is given twice", fields[i]);
		if (first && !text_equal(first->string, fields[i]))
			json_set(record, fields[i], cJSON_DetachItemFromObject(record, fields[i]));
	}
	return NULL;
}

/* Other spellings of the fields that say where a reply goes. Like any unknown field, they stay. */
static bool copy_aliases(cJSON *record)
{
	static const char *const aliases[][2] = {{"chat_id", "chatId"}, {"thread_id", "threadId"}};
	bool copied = false;
	for (size_t i = 0; i < COUNT(aliases); i++) {
		autofree char *id = json_id(json_get(record, aliases[i][0]));
		if (id && !json_get(record, aliases[i][1])) {
			json_set_string(record, aliases[i][1], id);
			copied = true;
		}
	}
	return copied;
}

static char *normalise_ids(cJSON *record)
{
	for (size_t i = 0; i < COUNT(id_fields); i++) {
		const cJSON *value = json_get(record, id_fields[i]);
		autofree char *id = json_id(value);
		if (value && !id && !cJSON_IsNull(value))
			return format("\"%s\" must be a string or a whole number", id_fields[i]);
		autofree char *as_name = id ? text_file_name(text_trim(id)) : NULL;
		if (as_name && strlen(as_name) > ID_MAX)
			return format("\"%s\" is longer than the limit of %d bytes", id_fields[i], ID_MAX);
		json_set_string(record, id_fields[i], id && *id ? id : NULL);
	}
	return NULL;
}

/* Accepts "true" and 1 as well: read as false, they would make a group pass for a direct chat. */
static char *normalise_flags(cJSON *record)
{
	for (size_t i = 0; i < COUNT(flag_fields); i++) {
		const cJSON *value = json_get(record, flag_fields[i]);
		if (!value || cJSON_IsBool(value) || cJSON_IsNull(value))
			continue;
		autofree char *word = json_id(value);
		if (!word || !text_in(text_lower(text_trim(word)), "true 1 false 0"))
			return format("\"%s\" must be true or false", flag_fields[i]);
		json_set(record, flag_fields[i], cJSON_CreateBool(text_in(word, "true 1")));
	}
	return NULL;
}

/* Accepts seconds, as from `date +%s`. As milliseconds, such a time would be in the 1970s. */
static void normalise_time(cJSON *record)
{
	double time = json_number(record, "timestamp");
	if (time >= 1e9 && time < 1e11)
		json_set_number(record, "timestamp", (double)(long long)(time * SECOND));
}

static char *normalise(cJSON *record)
{
	if (!cJSON_IsObject(record))
		return xstrdup("not a JSON object");
	char *mistake;
	if ((mistake = normalise_keys(record, id_fields, COUNT(id_fields))) ||
	    (mistake = normalise_keys(record, flag_fields, COUNT(flag_fields))) ||
	    (mistake = normalise_keys(record, other_fields, COUNT(other_fields))))
		return mistake;

	char *channel = cJSON_GetStringValue(json_get(record, "channel"));
	if (!channel || !text_is_name(text_lower(text_trim(channel))) || strchr(channel, '.'))
		return xstrdup("\"channel\" must be a name of letters, digits, - and _");
	if (!json_string(record, "message"))
		return xstrdup("\"message\" must be a string");
	if (strlen(record_message(record)) > RECORD_MESSAGE_MAX)
		return format("\"message\" is longer than the limit of %zu MiB", RECORD_MESSAGE_MAX >> 20);
	normalise_time(record);
	if ((mistake = normalise_flags(record)) || (mistake = normalise_ids(record)))
		return mistake;
	return copy_aliases(record) ? normalise_ids(record) : NULL; /* once blank ids have gone */
}

cJSON *record_parse(const char *line, size_t length, char **error)
{
	cJSON *record = json_parse_written(line, length, error);
	if (record && !(*error = normalise(record)))
		return record;
	cJSON_Delete(record);
	return NULL;
}

void record_warn_of_bytes(const struct buf *input)
{
	if (!utf8_is_valid(buf_text(input), input->length))
		log_warn("the input is not UTF-8, so some of it is replaced by " UTF8_REPLACEMENT);
}

char *record_read_stdin(void)
{
	autobuf struct buf bytes = {0};
	if (!fd_read(STDIN_FILENO, &bytes, RECORD_MESSAGE_MAX))
		die(EX_DATAERR, "cannot read the message, of at most %zu MiB: %s", RECORD_MESSAGE_MAX >> 20,
		    strerror(errno));
	record_warn_of_bytes(&bytes);
	return text_from_bytes(buf_text(&bytes), bytes.length);
}

char *record_line(const cJSON *record)
{
	autofree char *json = secret_mask(json_print(record));
	if (!utf8_is_valid(json, strlen(json))) /* a file's name may be any bytes */
		replace(&json, text_from_bytes(json, strlen(json)));
	if (strlen(json) < STREAM_LINE_MAX && strlen(record_message(record)) <= RECORD_MESSAGE_MAX)
		return format("%s\n", json);
	errno = EFBIG;
	return NULL;
}

const char *record_id(const cJSON *record)
{
	return json_text(record, "id");
}

const char *record_channel(const cJSON *record)
{
	return json_text(record, "channel");
}

const char *record_message(const cJSON *record)
{
	return json_text(record, "message");
}

bool record_is_progress(const cJSON *record)
{
	return json_is(record, "kind", "progress");
}

bool record_is_outcome(const cJSON *record)
{
	return text_starts(record_id(record), "re-");
}

bool record_is_doubtful(const cJSON *record)
{
	return json_true(record, "doubtful");
}

bool record_is_scripted(const cJSON *record)
{
	return json_is(record, "channel", CHANNEL_CLI) && json_get(record, "kind") &&
	       !json_true(record, "typed");
}

bool record_is_live(const cJSON *record)
{
	return !json_get(record, "source") && !record_is_scripted(record);
}

char *record_new_id(void)
{
	return format("%016lld-%ld", clock_unique_us(), (long)getpid());
}

bool record_has_own(const cJSON *record, const char *list)
{
	json_each (file, json_get(record, list))
		if (!json_true(file, "quoted"))
			return true;
	return false;
}

void record_give_id(cJSON *record)
{
	if (*record_id(record))
		return;
	autofree char *id = record_new_id();
	json_set_string(record, "id", id);
}

cJSON *record_new(const char *channel, const char *message)
{
	autofree char *id = record_new_id();
	return json_make("{id: %s, channel: %s, timestamp: %lld, message: %s}", id, channel,
	                 clock_now(), message);
}

char *record_digest(const cJSON *record)
{
	return text_digest("%s", record_id(record));
}

char *record_chat(const cJSON *record)
{
	return format("%s %s", record_channel(record), json_text(record, "chatId"));
}

bool record_same_chat(const cJSON *a, const cJSON *b)
{
	autofree char *one = record_chat(a), *other = record_chat(b);
	return text_equal(one, other);
}

void record_add_button(cJSON *record, const char *label, const char *template, ...)
{
	va_list values;
	va_start(values, template);
	autofree char *data = vformat(template, values);
	va_end(values);
	json_append(record, "buttons", json_make("{label: %s, data: %s}", label, data));
}

cJSON *record_address(const cJSON *record)
{
	static const char *const keys[] = {"channel",  "chatId",   "threadId",      "group",
	                                   "parentId", "senderId", "senderAliases", "chatAliases"};
	cJSON *address = cJSON_CreateObject();
	for (size_t i = 0; i < COUNT(keys); i++)
		json_set(address, keys[i], json_copy(json_get(record, keys[i])));
	return address;
}

cJSON *record_reply(const cJSON *record, const char *message)
{
	cJSON *reply = json_copy(record);
	for (size_t i = 0; i < COUNT(content_fields); i++)
		json_set(reply, content_fields[i], NULL);
	record_give_id(reply);
	json_set_string(reply, "inReplyTo", json_string(record, "id"));
	json_set_number(reply, "timestamp", (double)clock_now());
	json_set_string(reply, "message", message);
	return reply;
}

cJSON *record_outcome(const cJSON *record, const char *message)
{
	cJSON *reply = record_reply(record, message);
	autofree char *id = format("re-%016llx", (unsigned long long)text_hash(record_id(record)));
	json_set_string(reply, "id", id);
	return reply;
}
