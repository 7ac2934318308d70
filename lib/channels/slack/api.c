#include "channels/slack/api.h"

#include "base/text/text.h"
#include "channel/bot.h"
#include "channel/cooldown.h"
#include "store/settings/settings.h"

#define TOKEN_ERRORS                                                                               \
	"invalid_auth not_authed not_allowed_token_type token_revoked token_expired account_inactive " \
	"user_removed_from_team team_disabled"

/* Slack answers most failures with HTTP 200 and one of these words. Any other is a refusal. */
static const struct {
	const char *words;
	enum result_kind kind;
} errors[] = {
    {TOKEN_ERRORS, RESULT_UNREACHABLE}, /* a reply can wait for a new token */
    {"ratelimited rate_limited", RESULT_RATE_LIMITED},
    {"internal_error fatal_error", RESULT_UNCERTAIN},
    {"service_unavailable request_timeout team_added_to_org", RESULT_SERVER_ERROR},
    {"invalid_blocks invalid_blocks_format msg_blocks_too_long", RESULT_BAD_MARKUP},
};

struct call {
	char *key; /* of its rate limit, or of its direct chat */
	slack_done *done;
	void *context;
};

static cJSON *direct_chats; /* by account and user */

const char *slack_token(const char *key)
{
	return setting_text("channels.slack.%s", key);
}

char *slack_token_advice(const char *key, const struct call_result *refusal)
{
	const char *kind = text_equal(key, "app_token") ? "App-Level Token (xapp-...)"
	                                                : "Bot User OAuth Token (xoxb-...)";
	if (!refusal)
		return format("slack has no %s: run 'claw setup', or put the %s in channels.slack.%s", key,
		              kind, key);
	return format("Slack refuses the token (%s); channels.slack.%s must be the app's %s",
	              refusal->reason, key, kind);
}

struct http_call *slack_start(const char *method, const cJSON *arguments, long long timeout,
                              http_done *done, void *context)
{
	const char *token =
	    slack_token(text_equal(method, SLACK_OPEN_SOCKET) ? "app_token" : "bot_token");
	autofree char *url = format("%s/%s", setting_text("channels.slack.api_url"), method);
	autofree char *authorization = format("Authorization: Bearer %s", token ? token : "");
	autojson cJSON *none = cJSON_CreateObject();
	return http_start(&(struct http_request){.url = url,
	                                         .headers = (const char *const[]){authorization, NULL},
	                                         .fields = arguments ? arguments : none,
	                                         .timeout = timeout},
	                  done, context);
}

struct call_result slack_result(const struct http_response *response)
{
	const cJSON *body = response->json;
	struct call_result result = call_result_from_http(response, json_get(body, "ok"));
	if (!response->status || (result.kind == RESULT_OK && json_true(body, "ok")))
		return result;
	result.reason = json_string(body, "error");
	if (!result.reason)
		result.reason = "the answer is not Slack's JSON";
	if (result.kind != RESULT_OK)
		return result;
	result.kind = RESULT_REFUSED;
	for (size_t i = 0; i < COUNT(errors); i++)
		if (text_in(result.reason, errors[i].words))
			result.kind = errors[i].kind;
	result.wait = result.kind == RESULT_RATE_LIMITED ? SECOND : 0;
	return result;
}

bool slack_refuses_token(const struct call_result *result)
{
	return result->reason && text_in(result->reason, TOKEN_ERRORS);
}

static struct call *call_new(const char *key, slack_done *done, void *context)
{
	struct call *call = xmalloc(sizeof *call);
	*call = (struct call){xstrdup(key), done, context};
	return call;
}

static void on_response(void *context, const struct http_response *response)
{
	autofree struct call *call = context;
	autofree char *limit = call->key;
	struct call_result result = slack_result(response);
	if (result.kind == RESULT_RATE_LIMITED)
		result.wait = cooldown_start(limit, result.wait);
	call->done(call->context, &result, result.kind == RESULT_OK ? response->json : NULL);
}

void slack_call(const char *method, cJSON *arguments, long long timeout, slack_done *done,
                void *context)
{
	autojson cJSON *owned = arguments;
	/* A limit is for one method in all chats, except that each chat has its own for posts. */
	autofree char *limit = format(
	    "%s %s", method, text_equal(method, "chat.postMessage") ? json_text(owned, "channel") : "");
	long long wait = cooldown_left(limit);
	if (wait) {
		done(context, &(struct call_result){RESULT_RATE_LIMITED, "ratelimited", .wait = wait},
		     NULL);
	} else if (!slack_token("bot_token")) {
		autofree char *advice = slack_token_advice("bot_token", NULL);
		done(context, &(struct call_result){RESULT_UNREACHABLE, .reason = advice}, NULL);
	} else {
		slack_start(method, owned, timeout, on_response, call_new(limit, done, context));
	}
}

static void on_direct_opened(void *context, struct call_result *result, const cJSON *body)
{
	autofree struct call *call = context;
	autofree char *key = call->key;
	result->id = json_string(body, "channel.id");
	if (!direct_chats)
		direct_chats = cJSON_CreateObject();
	json_set_string(direct_chats, key, result->id);
	call->done(call->context, result, NULL);
}

void slack_open_direct(const char *user, slack_done *done, void *context)
{
	autofree char *account = bot_account(SLACK), *key = format("%s %s", account, user);
	const char *known = json_string(direct_chats, key);
	if (known)
		done(context, &(struct call_result){RESULT_OK, .id = known}, NULL);
	else
		slack_call("conversations.open", json_make("{users: %s}", user), 0, on_direct_opened,
		           call_new(key, done, context));
}

char *slack_escape(const char *text)
{
	struct buf escaped = {0};
	for (; *text; text++) {
		if (strchr("&<>", *text))
			buf_puts(&escaped, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;");
		else
			buf_add(&escaped, text, 1);
	}
	return buf_take(&escaped);
}
