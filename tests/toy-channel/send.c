/* Adds each message to the outbox, as a line of JSON. */
#include "channel/channel.h"
#include "store/settings/settings.h"

#include <stdio.h>

static void perform(struct action *action)
{
	struct call_result result = {RESULT_OK, .id = "1"};
	if (action->kind == ACTION_POST) {
		autojson cJSON *message =
		    json_make("{to: %s, text: %s}", action->chat ? action->chat : action->user,
		              json_text(action->part, "text"));
		autofree char *line = json_print(message);
		FILE *outbox = fopen(setting_text("channels.toy.outbox"), "a");
		if (outbox)
			fprintf(outbox, "%s\n", line);
		if (!outbox || fclose(outbox))
			result = (struct call_result){RESULT_UNREACHABLE, .reason = "cannot write the outbox"};
	}
	action->finished(action, &result);
}

const struct channel toy = {.name = "toy", .perform = perform};
