#include "cursor.h"

#include "base/log.h"
#include "channel/state.h"
#include "channels/discord/api.h"

#define REORDER_WINDOW                                                                             \
	(10 * SECOND) /* how far out of order different chats' messages may arrive                     \
	               */
#define PEOPLE_KEPT 200

static cJSON *cursor;
static struct timer save_timer;

static void save(void *context)
{
	timer_stop(&save_timer);
	state_write(DISCORD, "cursor.json", cursor, FILE_SYNCED);
}

static void save_within(long long delay)
{
	if (!save_timer.running || save_timer.due > clock_steady() + delay + 1)
		timer_start(&save_timer, delay, save, NULL);
}

void cursor_save(void)
{
	if (save_timer.running)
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
	if (!cursor && file_error_is_transient(errno)) /* a new one would skip what we have missed */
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

void cursor_checkpoint(const cJSON *session, long long newest)
{
	bool new_session = !json_is(cursor, "session.id", json_string(session, "id"));
	json_set(cursor, "session", json_copy(session));
	if (snowflake_at(newest - REORDER_WINDOW) > since())
		set_id(cursor, "since", snowflake_at(newest - REORDER_WINDOW));
	cJSON *read = json_get(cursor, "read");
	for (cJSON *chat = json_first(read), *next; chat; chat = next) {
		next = chat->next;
		if (snowflake(chat->valuestring) <= since())
			json_set(read, chat->string, NULL);
	}
	/* Every message in a server moves the cursor, so it is saved only now and then. */
	if (new_session || newest)
		save_within(new_session ? 0 : 10 * MINUTE);
}
