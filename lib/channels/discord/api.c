#include "channels/discord/api.h"

#include "base/text/text.h"
#include "channel/cooldown.h"
#include "store/settings/settings.h"

#define EPOCH 1420070400000LL
#define TIME_SHIFT 22
#define EVERY_BUCKET "all of Discord"

struct call {
	char *bucket;
	discord_done *done;
	void *context;
};

const char *discord_token(void)
{
	return setting_text("channels.discord.bot_token");
}

unsigned long long snowflake(const char *id)
{
	return id && !id[strspn(id, TEXT_DIGITS)] ? strtoull(id, NULL, 10) : 0;
}

long long snowflake_time(const char *id)
{
	return (long long)(snowflake(id) >> TIME_SHIFT) + EPOCH;
}

unsigned long long snowflake_at(long long time)
{
	return time > EPOCH ? (unsigned long long)(time - EPOCH) << TIME_SHIFT : 1;
}

/* A limit is for one method on one channel, whatever the message: "PATCH /channels/5/messages". */
static char *bucket_of(const char *line)
{
	size_t length = 0;
	for (int slashes = 0; line[length] && line[length] != '?'; length++)
		if (line[length] == '/' && ++slashes > 3)
			break;
	return xstrndup(line, length);
}

/* Blocks the bucket for so long, and returns that time in milliseconds. */
static long long block(const char *bucket, double seconds)
{
	bool sane = seconds > 0 && seconds * SECOND < DAY;
	return sane ? cooldown_start(bucket, (long long)(seconds * SECOND)) : 0;
}

static void on_response(void *context, const struct http_response *response)
{
	autofree struct call *call = context;
	autofree char *bucket = call->bucket;
	const cJSON *body = response->json;
	struct call_result result = call_result_from_http(response, body || response->status == 204);
	const char *message = json_string(body, "message");
	autofree char *reason =
	    format("%ld %s", response->status, message ? message : "(not Discord's JSON)");
	if (response->status)
		result.reason = result.kind == RESULT_OK ? NULL : reason;

	if (result.kind == RESULT_RATE_LIMITED && json_number(body, "retry_after") > 0)
		result.wait = block(json_true(body, "global") ? EVERY_BUCKET : bucket,
		                    json_number(body, "retry_after"));
	else if (result.kind == RESULT_RATE_LIMITED) /* Cloudflare's, which covers all our calls */
		block(EVERY_BUCKET, (double)result.wait / SECOND);
	else if (json_is(response->headers, "x-ratelimit-remaining", "0"))
		result.wait =
		    block(bucket, strtod(json_text(response->headers, "x-ratelimit-reset-after"), NULL));

	call->done(call->context, &result, result.kind == RESULT_OK ? body : NULL,
	           body && response->status == 401 ? DISCORD_BAD_TOKEN
	                                           : (int)json_integer(body, "code"));
}

void discord_call(const char *line, struct http_request request, discord_done *done, void *context)
{
	autofree char *bucket = bucket_of(line);
	long long own = cooldown_left(bucket), global = cooldown_left(EVERY_BUCKET);
	bool exempt = text_starts(line, "POST /interactions/");
	long long wait = exempt ? 0 : own > global ? own : global;
	if (wait || !discord_token()) {
		struct call_result result = {.kind = wait ? RESULT_RATE_LIMITED : RESULT_UNREACHABLE,
		                             .reason =
		                                 wait ? "Discord's budget is spent" : DISCORD_NO_TOKEN,
		                             .wait = wait};
		done(context, &result, NULL, 0);
		return;
	}
	const char *path = strchr(line, '/');
	autofree char *method = xstrndup(line, strcspn(line, " "));
	autofree char *url = format("%s%s", setting_text("channels.discord.api_url"), path);
	autofree char *authorization = format("Authorization: Bot %s", discord_token());
	bool empty = *method == 'P' && !request.json && !request.form;
	request.method = method;
	request.url = url;
	request.headers = (const char *const[]){authorization, "User-Agent: " DISCORD_USER_AGENT,
	                                        empty ? "Content-Length: 0" : NULL, NULL};
	struct call *call = xmalloc(sizeof *call);
	*call = (struct call){xstrdup(bucket), done, context};
	http_start(&request, on_response, call);
}
