#include "workspace/exchanges.h"

#include "base/file/latest.h"
#include "base/text/secret.h"
#include "base/text/text.h"
#include "workspace/conversation.h"

#include <unistd.h>

#define EXCHANGES_KEPT 10
#define TEXT_UNITS 2000

static char *path_of(const char *workspace, const char *topic)
{
	return conversation_path(workspace, topic, "exchanges", ".jsonl");
}

void exchanges_add(const char *topic, const struct session *session, const cJSON *record,
                   const char *answer)
{
	autofree char *path = path_of(session->workspace, topic);
	autofree char *asked = text_clip(record_message(record), TEXT_UNITS);
	autofree char *answered = text_clip(answer, TEXT_UNITS);
	autojson cJSON *exchange = json_make(
	    "{sender: %s, message: %s, provider: %s, session: %s, answer: %s}",
	    json_string(record, "sender"), asked, session->provider, session_id(session), answered);
	autofree char *text = secret_mask(json_print(exchange));
	latest_add(path, text, EXCHANGES_KEPT);
}

cJSON *exchanges_missed(const char *topic, const struct session *session)
{
	autofree char *path = path_of(session->workspace, topic);
	cJSON *exchanges = latest_read(path, EXCHANGES_KEPT);
	int count = 0, heard = 0;
	json_each (exchange, exchanges) {
		count++;
		if (json_is(exchange, "provider", session->provider) &&
		    text_equal(json_string(exchange, "session"), session_id(session)))
			heard = count;
	}
	while (heard--)
		cJSON_DeleteItemFromArray(exchanges, 0);
	return exchanges;
}

void exchanges_forget(const char *workspace, const char *topic)
{
	autofree char *path = path_of(workspace, topic);
	unlink(path);
}
