#include "driver/rpc.h"

#include "base/text/text.h"
#include "driver/driver.h"

#include <sys/queue.h>

struct call {
	char *id;
	void (*replied)(const cJSON *reply);
	LIST_ENTRY(call) link;
};

static LIST_HEAD(, call) calls;
static const char *id_key;

void agent_tell(cJSON *message)
{
	autofree char *line = json_print(message);
	if (driver_agent())
		writer_line(&driver_agent()->input, line);
	cJSON_Delete(message);
}

void agent_call(cJSON *message, void (*replied)(const cJSON *reply))
{
	autofree char *id = format("%lld", clock_unique_us());
	if (replied) {
		struct call *call = xcalloc(sizeof *call);
		*call = (struct call){.id = xstrdup(id), .replied = replied};
		LIST_INSERT_HEAD(&calls, call, link);
	}
	json_set_string(message, id_key, id);
	agent_tell(message);
}

static void forget_call(struct call *call)
{
	LIST_REMOVE(call, link);
	free(call->id);
	free(call);
}

void agent_replied(const char *id, const cJSON *reply)
{
	struct call *call;
	LIST_FOREACH (call, &calls, link) {
		if (text_equal(call->id, id)) {
			void (*replied)(const cJSON *reply) = call->replied;
			forget_call(call);
			replied(reply);
			return;
		}
	}
}

void calls_reset(const char *key)
{
	id_key = key;
	for (struct call *call = LIST_FIRST(&calls), *next; call; call = next) {
		next = LIST_NEXT(call, link);
		forget_call(call);
	}
}
