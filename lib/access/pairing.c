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

#define ALPHABET "ABCDEFGHJKLMNPQRSTUVWXYZ23456789" /* 32: no I, 1, O or 0, which look alike */
#define CODE_LENGTH 8
#define GUESSES_EACH 5
#define GUESSERS 200

/*
 * Reads state/pairing.json, without its expired codes. Returns NULL if it cannot take *lock.
 * {codes: [{code, guest, expires, usedBy, done}], guesses: {"CHANNEL SENDER": N}}
 */
static cJSON *pairings_open(int *lock)
{
	autofree char *lock_path = home_path("state/pairing.lock");
	autofree char *path = home_path("state/pairing.json");
	if ((*lock = lock_wait(lock_path)) < 0)
		return NULL;
	autojson cJSON *stored = file_json(path);
	cJSON *pairings = json_make("{codes: [], guesses: {}}");
	json_each (entry, json_get(stored, "codes")) {
		long long left = json_integer(entry, "expires") - clock_now();
		if (left > 0 && left <= (PAIRING_MINUTES + 1) * MINUTE) /* more: the clock went back */
			cJSON_AddItemToArray(json_get(pairings, "codes"), json_copy(entry));
	}
	if (cJSON_IsObject(json_get(stored, "guesses")))
		json_set(pairings, "guesses", json_copy(json_get(stored, "guesses")));
	return pairings;
}

static bool pairings_save(const cJSON *pairings)
{
	autofree char *path = home_path("state/pairing.json");
	return file_replace_json(path, pairings, FILE_SYNCED);
}

static cJSON *pairings_find(const cJSON *pairings, const char *code)
{
	json_each (entry, json_get(pairings, "codes"))
		if (json_is(entry, "code", code))
			return entry;
	return NULL;
}

bool pairing_possible(const char *channel)
{
	return policy_is(channel, "dm_policy", "pairing") || policy_is(channel, "dm_policy", "open");
}

char *pairing_issue(bool guest)
{
	char code[CODE_LENGTH + 1] = "";
	if (getentropy(code, CODE_LENGTH))
		return NULL;
	for (size_t i = 0; i < CODE_LENGTH; i++)
		code[i] = ALPHABET[(unsigned char)code[i] % 32];
	autoclose int lock;
	autojson cJSON *pairings = pairings_open(&lock);
	if (!pairings)
		return NULL;
	json_set(pairings, "guesses", cJSON_CreateObject());
	cJSON_AddItemToArray(json_get(pairings, "codes"),
	                     json_make("{code: %s, guest: %p, expires: %lld}", code,
	                               cJSON_CreateBool(guest),
	                               clock_now() + PAIRING_MINUTES * MINUTE));
	return pairings_save(pairings) ? xstrdup(code) : NULL;
}

cJSON *pairing_pending(void)
{
	autoclose int lock;
	autojson cJSON *pairings = pairings_open(&lock);
	cJSON *pending = cJSON_CreateArray();
	json_each (entry, json_get(pairings, "codes"))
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
	autoclose int lock;
	autojson cJSON *pairings = pairings_open(&lock);
	cJSON *entry = read_code(text, code) ? pairings_find(pairings, code) : NULL;
	if (entry)
		json_set_number(entry, "expires", 0);
	return entry && pairings_save(pairings);
}

/* Counts a wrong guess. False once the sender has had too many, or there are too many senders. */
static bool may_guess(cJSON *pairings, const cJSON *record, bool right)
{
	const char *channel = record_channel(record), *sender = json_text(record, "senderId");
	autofree char *key = format("%s %s", channel, sender);
	cJSON *guesses = json_get(pairings, "guesses");
	const cJSON *so_far = json_member(guesses, key);
	int count = so_far ? so_far->valueint : 0;
	if (count >= GUESSES_EACH || cJSON_GetArraySize(guesses) >= GUESSERS)
		return false;
	if (right)
		return true;
	json_set_number(guesses, key, ++count);
	if (count == GUESSES_EACH || cJSON_GetArraySize(guesses) == GUESSERS)
		log_in(channel, LOG_WARN, "too many wrong pairing codes, the last from %s; %s", sender,
		       "'claw pair' starts afresh");
	return pairings_save(pairings);
}

/*
 * The code is marked as used first, so that after a crash nobody else can use it. The platform then
 * delivers the same message again, which finishes the pairing. Returns NULL, or an error to free.
 */
static char *use_code(cJSON *pairings, cJSON *entry, const cJSON *record)
{
	const char *channel = record_channel(record);
	bool guest = json_true(entry, "guest");
	autofree char *sender = identity_normal(channel, json_text(record, "senderId"), false);
	json_set_string(entry, "usedBy", record_id(record));
	if (!pairings_save(pairings))
		return xstrdup(strerror(errno));
	char *error = roster_edit(SETTINGS_ADD, channel, guest ? "allow" : "owners", sender);
	if (error)
		return error;
	json_set(entry, "done", cJSON_CreateTrue());
	pairings_save(pairings);
	log_in(channel, LOG_INFO, "%s: paired %s as %s", record_id(record), sender,
	       guest ? "a guest" : "an owner");
	return NULL;
}

char *pairing_redeem(const cJSON *record, enum role current_role)
{
	char code[CODE_LENGTH + 1];
	if (!read_code(record_message(record), code) || !json_string(record, "senderId") ||
	    !pairing_possible(record_channel(record)))
		return NULL;
	autoclose int lock;
	autojson cJSON *pairings = pairings_open(&lock);
	cJSON *entry = pairings_find(pairings, code);
	if (json_get(entry, "usedBy") &&
	    (!*record_id(record) || !json_is(entry, "usedBy", record_id(record))))
		entry = NULL;
	if (current_role == ROLE_OWNER && !json_get(entry, "usedBy"))
		return entry ? xstrdup("You are an owner already. The code is still good for someone else.")
		             : NULL;
	if (!json_first(json_get(pairings, "codes")) || !may_guess(pairings, record, entry) || !entry)
		return NULL;
	autofree char *error = json_true(entry, "done") ? NULL : use_code(pairings, entry, record);
	if (error) {
		log_in(record_channel(record), LOG_WARN, "cannot pair: %s", error);
		return xstrdup("The code is right, but pairing failed. `claw logs` says why.");
	}
	return format("Paired: you are now %s. Send a message to begin, or /help.",
	              json_true(entry, "guest") ? "a guest" : "an owner");
}
