/* The linker's --wrap sends the receivers' calls here. NOLINTBEGIN(bugprone-reserved-identifier) */
#include "fuzz.h"

#include "access/access.h"
#include "channel/intake.h"
#include "channels/telegram/account.h"
#include "channels/telegram/api.h"

__typeof__(intake_offer) __wrap_intake_offer;
__typeof__(access_follow_chat) __wrap_access_follow_chat;
__typeof__(account_bot) __wrap_account_bot;
__typeof__(telegram_call) __wrap_telegram_call;

enum intake __wrap_intake_offer(cJSON *record)
{
	expect_record(record);
	return INTAKE_TAKEN;
}

bool __wrap_access_follow_chat(const char *channel, const char *old_id, const char *new_id)
{
	expect_text(old_id);
	expect_text(new_id);
	return true;
}

const cJSON *__wrap_account_bot(void)
{
	static cJSON *bot;
	return bot ? bot : (bot = json_make("{id: 1, username: claw_bot}"));
}

struct http_call *__wrap_telegram_call(const char *method, struct http_request request,
                                       http_done *done, void *context)
{
	expect_json(request.json);
	return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */
