#include "cursor.h"

#include "base/log.h"
#include "base/text/text.h"
#include "channel/state.h"
#include "channels/discord/api.h"

#define DISORDER (10 * SECOND) /* between chats, messages need not arrive in the order of ids */
#define PEOPLE_KEPT 200

static cJSON *cursor;
static struct timer unsaved;

static void save(void *context)
{
	timer_stop(&unsaved);
	state_write(DISCORD, "cursor.json", cursor, FILE_SYNCED);
}

static void save_within(long long delay)
{
	if (!unsaved.running || unsaved.due > clock_steady() + delay + 1)
		timer_start(&unsaved, delay, save, NULL);
}

void cursor_save(void)
{
	if (unsaved.running)
		save(NULL);
}

static void set_id(cJSON *object, const char *key, unsigned long long id)
{
	autofree char *text = format("%llu", id);
	json_set_string(object, key, text);
}

static unsigned long long since(void)
{
	return snowflake(json_string(cursor, "since"));
}

void cursor_open(void)
{
	cursor = state_read(DISCORD, "cursor.json");
	if (!cursor && file_error_may_pass(errno)) /* a new one would skip what we have missed */
		die(EX_TEMPFAIL, "cannot read %s: %s", state_path(DISCORD, "cursor.json"), strerror(errno));
	if (since() && json_get(cursor, "read") && json_get(cursor, "people") &&
	    json_get(cursor, "roles"))
		return;
	cJSON_Delete(cursor);
	cursor = json_make("{read: {}, people: {}, roles: {}}");
	set_id(cursor, "since", snowflake_at(clock_now()));
	save(NULL);
}

const cJSON *cursor_get(const char *field)
{
	return json_get(cursor, field);
}

unsigned long long cursor_of(const char *key)
{
	unsigned long long own = snowflake(json_string(cursor_get("read"), key));
	return own > since() ? own : since();
}

void cursor_advance(const char *key, unsigned long long id)
{
	if (id > cursor_of(key))
		set_id(json_get(cursor, "read"), key, id);
	save_within(2 * SECOND);
}

void cursor_note_person(const char *user, bool admitted)
{
	cJSON *people = json_get(cursor, "people");
	json_set(people, user, NULL);
	if (admitted)
		json_set(people, user, cJSON_CreateTrue());
	if (cJSON_GetArraySize(people) > PEOPLE_KEPT)
		cJSON_DeleteItemFromArray(people, 0);
}

void cursor_note_role(const char *server, const char *role)
{
	json_set_string(json_get(cursor, "roles"), server, role);
}

void cursor_settle(const cJSON *session, long long newest)
{
	bool new_session = !json_is(cursor, "session.id", json_string(session, "id"));
	json_set(cursor, "session", json_copy(session));
	if (snowflake_at(newest - DISORDER) > since())
		set_id(cursor, "since", snowflake_at(newest - DISORDER));
	cJSON *read = json_get(cursor, "read");
	for (cJSON *chat = json_first(read), *next; chat; chat = next) {
		next = chat->next;
		if (snowflake(chat->valuestring) <= since())
			json_set(read, chat->string, NULL);
	}
	/* Other people's talk in a server moves the cursor too, and is not worth a sync each. */
	if (new_session || newest)
		save_within(new_session ? 0 : 10 * MINUTE);
}
