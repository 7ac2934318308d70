#include "channel/cursor.h"

#include "base/log.h"
#include "base/process/loop.h"
#include "channel/state.h"

static const char *channel_name;
static cJSON *cursor;
static struct timer save_timer;

static void save(void *context)
{
	timer_stop(&save_timer);
	state_write(channel_name, "cursor.json", cursor, FILE_SYNCED);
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

/* A position is saved as a string, as it may be too long for a double. */
static unsigned long long get_position(const cJSON *object, const char *key)
{
	return strtoull(json_text(object, key), NULL, 10);
}

static void set_position(cJSON *object, const char *key, unsigned long long position)
{
	autofree char *text = format("%llu", position);
	json_set_string(object, key, text);
}

static unsigned long long since(void)
{
	return get_position(cursor, "since");
}

void cursor_open(const char *channel, unsigned long long now)
{
	channel_name = channel;
	cursor = state_read(channel, "cursor.json");
	if (!cursor && file_error_is_transient(errno)) /* a new one would skip what we have missed */
		die(EX_TEMPFAIL, "cannot read %s: %s", state_path(channel, "cursor.json"), strerror(errno));
	if (since() && json_get(cursor, "read"))
		return;
	cJSON_Delete(cursor);
	cursor = json_make("{read: {}}");
	set_position(cursor, "since", now);
	save(NULL);
}

unsigned long long cursor_of(const char *chat)
{
	unsigned long long own = get_position(cursor_get("read"), chat);
	return own > since() ? own : since();
}

void cursor_advance(const char *chat, unsigned long long position)
{
	if (position > cursor_of(chat))
		set_position(json_get(cursor, "read"), chat, position);
	save_within(2 * SECOND);
}

void cursor_advance_all(unsigned long long position)
{
	if (position > since())
		set_position(cursor, "since", position);
	cJSON *read = json_get(cursor, "read");
	json_each_removable (chat, read)
		if (get_position(read, chat->string) <= since())
			json_set(read, chat->string, NULL);
	save_within(10 * MINUTE); /* only now and then, as any talk in a group brings us here */
}

const cJSON *cursor_get(const char *field)
{
	return json_get(cursor, field);
}

void cursor_set(const char *field, cJSON *value, bool save_now)
{
	json_set(cursor, field, value);
	if (save_now)
		save_within(0);
}

void cursor_note(const char *field, const char *key, cJSON *value, int most)
{
	if (!json_get(cursor, field))
		json_set(cursor, field, cJSON_CreateObject());
	cJSON *notes = json_get(cursor, field);
	json_set(notes, key, NULL);
	json_set(notes, key, value);
	if (cJSON_GetArraySize(notes) > most)
		cJSON_DeleteItemFromArray(notes, 0);
}
