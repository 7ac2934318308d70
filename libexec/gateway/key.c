#include "key.h"

#include "base/file/path.h"
#include "base/log.h"
#include "base/process/child.h"
#include "base/text/secret.h"
#include "base/text/text.h"

#define COMMAND_TIMEOUT MINUTE   /* a password manager may ask the owner first */
#define SHORTEST_LIFETIME SECOND /* so that no client can have a command run without pause */

/* Keys that have the same command share its result. */
struct result {
	const cJSON *key;
	bool running;
	char *text;
	long long made, lifetime;
	callback *finished;
	struct result *next;
};

static struct result *result_of(const cJSON *key)
{
	static struct result *results;
	for (struct result *result = results; result; result = result->next)
		if (cJSON_Compare(json_get(result->key, "command"), json_get(key, "command"), true))
			return result;
	struct result *added = xmalloc(sizeof *added);
	*added = (struct result){.key = key, .next = results};
	return results = added;
}

static void store(struct result *result, char *text)
{
	long long lifetime = json_integer(result->key, "lifetime");
	replace(&result->text, text);
	result->running = false;
	result->made = clock_now();
	result->lifetime = text && lifetime > SHORTEST_LIFETIME ? lifetime : SHORTEST_LIFETIME;
}

static void command_exited(void *context, struct child *child)
{
	struct result *result = context;
	autofree char *printed = text_trim(xstrdup(buf_text(&child->output)));
	autofree char *line = text_one_line(printed), *reason = child_failure(child);
	bool good = !child->status && *printed && text_equal(line, printed);
	secret_register(printed);
	if (!good)
		log_warn("the command for a model's key failed: %s",
		         child->status ? reason : "it did not print one line");
	store(result, good ? xstrdup(printed) : NULL);
	result->finished(NULL);
}

/* In the owner's home, and never in a directory that the agent can write. */
static void run_command(struct result *result)
{
	autostrings struct strings argv = {0};
	autofree char *home = path_expand("~");
	json_each (word, json_get(result->key, "command"))
		strings_add(&argv, word->valuestring);
	struct child_plan plan = {
	    .argv = argv.items, .directory = home, .exited = command_exited, .context = result};
	struct child *child = argv.count ? child_start(&plan) : NULL;
	if (!child) {
		log_warn("cannot run the command for a model's key: %s", strerror(errno));
		store(result, NULL);
		return;
	}
	result->running = true;
	writer_close(&child->input);
	child_end_after(child, COMMAND_TIMEOUT);
}

bool key_ready(const cJSON *key, callback *finished)
{
	if (!json_get(key, "command"))
		return true;
	struct result *result = result_of(key);
	result->finished = finished;
	if (!result->running && clock_now() >= result->made + result->lifetime)
		run_command(result);
	return !result->running;
}

const char *key_text(const cJSON *key)
{
	return json_get(key, "command") ? result_of(key)->text : json_string(key, "text");
}

void key_forget(const cJSON *key)
{
	if (json_get(key, "command"))
		result_of(key)->lifetime = SHORTEST_LIFETIME;
}
