#include "channels/telegram/api.h"

#include "store/settings/settings.h"

const char *telegram_token(void)
{
	return setting_text("channels.telegram.bot_token");
}

struct http_call *telegram_call(const char *method, struct http_request request, http_done *done,
                                void *context)
{
	autofree char *url = format("%s/bot%s/%s", setting_text("channels.telegram.api_url"),
	                            telegram_token() ? telegram_token() : "", method);
	request.url = url;
	return http_start(&request, done, context);
}

bool telegram_succeeded(const struct http_response *response)
{
	return response->status == 200 && json_true(response->json, "ok");
}

char *telegram_error(const struct http_response *response)
{
	if (!response->status)
		return xstrdup(response->error);
	const char *description = json_string(response->json, "description");
	return format("%ld %s", response->status, description ? description : "(not Telegram's JSON)");
}

long long telegram_retry_after(const struct http_response *response)
{
	long long seconds = json_integer(response->json, "parameters.retry_after");
	return seconds > 0 && seconds < 7 * DAY / SECOND ? seconds * SECOND : 0;
}
