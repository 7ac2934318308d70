#include "channel/health.h"

#include "base/file/lock.h"
#include "base/log.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "channel/state.h"

#define OVERDUE_AFTER (2 * MINUTE)

static char *path, *trouble;
static long long last_contact, contact_interval, written_at;
static int failures;

static void publish(const char *state)
{
	autojson cJSON *health = json_make("{state: %s, detail: %s}", state, trouble);
	if (last_contact)
		json_set_number(health, "lastContact", (double)last_contact);
	if (contact_interval)
		json_set_number(health, "contactDue", (double)(last_contact + contact_interval));
	autofree char *text = secret_mask(json_print(health));
	file_replace(path, text, FILE_UNSYNCED);
}

void health_open(const char *channel)
{
	autofree char *lock_path = state_path(channel, "lock");
	int lock = lock_open(lock_path);
	if (lock < 0)
		die(EX_TEMPFAIL, "cannot open %s: %s", lock_path, strerror(errno));
	if (!lock_try(lock))
		die(EX_TEMPFAIL, "another %s receiver is already running, and holds %s", channel,
		    lock_path);
	path = state_path(channel, "health.json");
	publish("starting");
}

void health_good(long long interval)
{
	last_contact = clock_now();
	if (trouble)
		log_info("working again");
	if (trouble || interval != contact_interval || llabs(last_contact - written_at) >= SECOND) {
		contact_interval = interval;
		replace(&trouble, NULL);
		publish("ok");
		written_at = last_contact;
	}
	failures = 0;
}

long long health_last_contact(void)
{
	return last_contact;
}

long long health_trouble(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	char *now = vformat(template, values);
	va_end(values);
	if (!text_equal(now, trouble))
		log_warn("%s", now);
	replace(&trouble, now);
	publish("trouble");
	return clock_backoff(++failures, 250, 30 * SECOND);
}

void health_fatal(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	replace(&trouble, vformat(template, values));
	va_end(values);
	publish("stopped");
	die(EX_CONFIG, "%s", trouble);
}

cJSON *health_read(const char *channel)
{
	autofree char *lock_path = state_path(channel, "lock");
	cJSON *health = state_read(channel, "health.json");
	bool running = lock_held(lock_path);
	if (!cJSON_IsObject(health)) {
		cJSON_Delete(health);
		health = json_make("{state: starting}");
	}
	if (!running && !json_is(health, "state", "stopped")) {
		json_set_string(health, "state", "stopped");
		json_set(health, "detail", NULL);
	}
	/* A receiver that hangs cannot take back its last "ok". */
	long long due = json_integer(health, "contactDue");
	if (json_is(health, "state", "ok") && due && clock_now() > due + OVERDUE_AFTER) {
		json_set_string(health, "state", "trouble");
		json_set_string(health, "detail", "it has stopped receiving");
	}
	json_set(health, "contactDue", NULL);
	json_set(health, "running", cJSON_CreateBool(running));
	return health;
}
