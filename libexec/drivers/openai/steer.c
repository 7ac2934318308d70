#include "steer.h"

#include "driver/agent.h"
#include "parser.h"

char *codex_turn;

void codex_steer(const char *text, rpc_reply_fn *on_reply)
{
	cJSON *params = json_make("{threadId: %s, expectedTurnId: %s, input: [{type: text, text: %s}]}",
	                          codex_thread, codex_turn, text);
	agent_hold_turn();
	rpc_call(json_make("{method: %s, params: %p}", "turn/steer", params), on_reply);
}
