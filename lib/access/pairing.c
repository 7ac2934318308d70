#include "access/pairing.h"

#include "access/identity.h"
#include "access/policy.h"
#include "access/roster.h"
#include "base/file/file.h"
#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/text.h"
#include "store/record/chat_command.h"
#include "store/settings/home.h"

#include <ctype.h>
#include <sys/random.h>
#include <unistd.h>

#define ALPHABET "ABCDEFGHJKLMNPQRSTUVWXYZ23456789" /* 32, none like another */
#define CODE_LENGTH 8
#define GUESSES_EACH 5
#define GUESSERS 200

/* {codes: [{code, guest, expires, usedBy, done}], guesses: {"CHANNEL SENDER": N}}, held locked. */
struct book {
	int lock;
	cJSON *content;
};

#define autobook __attribute__((cleanup(book_close)))

static void book_close(struct book *book)
{
	close_indirect(&book->lock);
	cJSON_Delete(book->content);
}

static struct book book_open(void)
{
	autofree char *lock_path = home_path("state/pairing.lock");
	autofree char *path = home_path("state/pairing.json");
	struct book book = {lock_wait(lock_path), json_make("{codes: [], guesses: {}}")};
	autojson cJSON *stored = book.lock < 0 ? NULL : file_json(path);
	json_each (entry, json_get(stored, "codes")) {
		long long left = json_integer(entry, "expires") - clock_now();
		if (left > 0 && left <= (PAIRING_MINUTES + 1) * MINUTE) /* or the clock was set back */
			cJSON_AddItemToArray(json_get(book.content, "codes"), json_copy(entry));
	}
	if (cJSON_IsObject(json_get(stored, "guesses")))
		json_set(book.content, "guesses", json_copy(json_get(stored, "guesses")));
	return book;
}

static bool book_save(const struct book *book)
{
	autofree char *path = home_path("state/pairing.json"), *text = json_print(book->content);
	return book->lock >= 0 && file_replace(path, text, FILE_SYNCED);
}

static cJSON *book_find(const struct book *book, const char *code)
{
	json_each (entry, json_get(book->content, "codes"))
		if (json_is(entry, "code", code))
			return entry;
	return NULL;
}

bool pairing_possible(const char *channel)
{
	return judge_policy_is(channel, "dm_policy", "pairing") ||
	       judge_policy_is(channel, "dm_policy", "open");
}

char *pairing_issue(bool guest)
{
	char code[CODE_LENGTH + 1] = "";
	if (getentropy(code, CODE_LENGTH))
		return NULL;
	for (size_t i = 0; i < CODE_LENGTH; i++)
		code[i] = ALPHABET[(unsigned char)code[i] % 32];
	autobook struct book book = book_open();
	json_set(book.content, "guesses", cJSON_CreateObject());
	cJSON_AddItemToArray(json_get(book.content, "codes"),
	                     json_make("{code: %s, guest: %p, expires: %lld}", code,
	                               cJSON_CreateBool(guest),
	                               clock_now() + PAIRING_MINUTES * MINUTE));
	return book_save(&book) ? xstrdup(code) : NULL;
}

cJSON *pairing_pending(void)
{
	autobook struct book book = book_open();
	cJSON *pending = cJSON_CreateArray();
	json_each (entry, json_get(book.content, "codes"))
		if (!json_get(entry, "usedBy"))
			cJSON_AddItemToArray(pending, json_copy(entry));
	return pending;
}

/* CODE, /start CODE or /pair CODE, in any letter case and with any spaces or dashes. */
static bool read_code(const char *text, char code[CODE_LENGTH + 1])
{
	size_t length = 0;
	struct chat_command command;
	if (chat_command_parse(text, &command) && text_in(command.name, "start pair"))
		text = command.text;
	for (; *text; text++) {
		char c = (char)toupper((unsigned char)*text);
		if (strchr(TEXT_SPACE "-.`", c))
			continue;
		if (length == CODE_LENGTH || !strchr(ALPHABET, c))
			return false;
		code[length++] = c;
	}
	code[length] = '\0';
	return length == CODE_LENGTH;
}

bool pairing_cancel(const char *text)
{
	char code[CODE_LENGTH + 1];
	autobook struct book book = book_open();
	cJSON *entry = read_code(text, code) ? book_find(&book, code) : NULL;
	if (entry)
		json_set_number(entry, "expires", 0);
	return entry && book_save(&book);
}

/* Counts a wrong guess. False once the sender has had too many, or there are too many senders. */
static bool may_guess(struct book *book, const cJSON *record, bool right)
{
	const char *channel = record_channel(record), *sender = json_text(record, "senderId");
	autofree char *key = format("%s %s", channel, sender);
	cJSON *guesses = json_get(book->content, "guesses");
	const cJSON *so_far = cJSON_GetObjectItemCaseSensitive(guesses, key);
	int count = so_far ? so_far->valueint : 0;
	if (count >= GUESSES_EACH || cJSON_GetArraySize(guesses) >= GUESSERS)
		return false;
	if (right)
		return true;
	json_set_number(guesses, key, ++count);
	if (count == GUESSES_EACH || cJSON_GetArraySize(guesses) == GUESSERS)
		log_in(channel, LOG_WARN, "too many wrong pairing codes, the last from %s; %s", sender,
		       "'claw pair' starts afresh");
	return book_save(book);
}

/* The code is spent first, so a crash lets nobody else use it. Its message will come again. */
static char *spend(struct book *book, cJSON *entry, const cJSON *record)
{
	const char *channel = record_channel(record);
	bool guest = json_true(entry, "guest");
	autofree char *sender = identity_normal(channel, json_text(record, "senderId"), false);
	json_set_string(entry, "usedBy", record_id(record));
	if (!book_save(book))
		return xstrdup(strerror(errno));
	char *error = roster_add(channel, guest ? "allow" : "owners", sender);
	if (error)
		return error;
	json_set(entry, "done", cJSON_CreateTrue());
	book_save(book);
	log_in(channel, LOG_INFO, "%s: paired %s as %s", record_id(record), sender,
	       guest ? "a guest" : "an owner");
	return NULL;
}

char *pairing_redeem(const cJSON *record, enum role role_so_far)
{
	char code[CODE_LENGTH + 1];
	if (!read_code(record_message(record), code) || !json_string(record, "senderId") ||
	    !pairing_possible(record_channel(record)))
		return NULL;
	autobook struct book book = book_open();
	cJSON *entry = book_find(&book, code);
	if (json_get(entry, "usedBy") &&
	    (!*record_id(record) || !json_is(entry, "usedBy", record_id(record))))
		entry = NULL;
	if (role_so_far == ROLE_OWNER && !json_get(entry, "usedBy"))
		return entry ? xstrdup("You are an owner already. The code is still good for someone else.")
		             : NULL;
	if (!json_first(json_get(book.content, "codes")) || !may_guess(&book, record, entry) || !entry)
		return NULL;
	autofree char *error = json_true(entry, "done") ? NULL : spend(&book, entry, record);
	if (error) {
		log_in(record_channel(record), LOG_WARN, "cannot pair: %s", error);
		return xstrdup("The code is right, but pairing failed. `claw logs` says why.");
	}
	return format("Paired: you are now %s. Send a message to begin, or /help.",
	              json_true(entry, "guest") ? "a guest" : "an owner");
}
