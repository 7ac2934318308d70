#include "driver/rpc.h"

#include "base/text/text.h"
#include "driver/driver.h"

#include <stdio.h>

static struct call {
	char id[24];
	rpc_reply_fn *on_reply;
} * waiting;
static size_t count;
static const char *id_field;

void rpc_send(cJSON *message)
{
	autofree char *line = json_print(message);
	if (driver_agent())
		writer_line(&driver_agent()->input, line);
	cJSON_Delete(message);
}

void rpc_call(cJSON *message, rpc_reply_fn *on_reply)
{
	struct call call = {.on_reply = on_reply};
	snprintf(call.id, sizeof call.id, "%lld", clock_unique_us());
	if (on_reply) {
		waiting = xrealloc(waiting, (count + 1) * sizeof call);
		waiting[count++] = call;
	}
	json_set_string(message, id_field, call.id);
	rpc_send(message);
}

void rpc_dispatch(const char *id, const cJSON *reply)
{
	for (size_t i = 0; i < count; i++) {
		struct call call = waiting[i];
		if (text_equal(call.id, id)) {
			waiting[i] = waiting[--count];
			call.on_reply(reply);
			return;
		}
	}
}

void rpc_reset(const char *id_key)
{
	id_field = id_key;
	count = 0;
}
