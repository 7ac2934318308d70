/* What a sandbox sends to the gateway. A head that passes has the key once, on an allowed path. */
#include "../fuzz.h"

#include "../../../libexec/gateway/request.h"
#include "base/text/pattern.h"

#define KEY "\xff\x01" /* which no head can hold */

static const char *the_key(const cJSON *key)
{
	return KEY;
}

static void expect_safe(const struct request *request)
{
	autobuf struct buf text = {0};
	autohead struct head sent = {0};
	request_print(request, the_key, &text);
	char *key = strstr(text.data, KEY);
	if (key) {
		assert(text_starts(key - strlen("\r\nx-api-key: "), "\r\nx-api-key: " KEY "\r\n"));
		memset(key, 'k', strlen(KEY));
	}
	/* A second key would not parse. The head has grown, so it may have passed the limits. */
	enum head_result result = head_parse(&sent, HEAD_REQUEST, text.data, text.length);
	if (result == HEAD_TOO_LARGE)
		return;
	assert(result == HEAD_COMPLETE && sent.length == text.length);
	autofree char *path = xstrndup(sent.target, strcspn(sent.target, "?"));
	const char *length = head_field(&sent, "content-length");
	assert(text_matches(path, "/api/messages /api/models/*") && !strstr(path, ".."));
	assert(text_equal(head_field(&sent, "host"), "models.example"));
	assert(request->body_length == (length ? strtoul(length, NULL, 10) : 0));
	assert(!head_field(&sent, "transfer-encoding"));
}

void fuzz(const char *bytes, size_t length)
{
	static cJSON *routes;
	if (!routes)
		routes = json_make("[{prefix: %s, url: %s, paths: %s, headers: {x-api-key: {}}}]", "/0/m",
		                   "https://models.example/api", "/messages /models/*");
	struct request request = {0};
	int status = request_parse(&request, routes, bytes, length);
	assert((status == 0 || status == 200) == !request.refusal);
	if (status == 200)
		expect_safe(&request);
	head_free(&request.head);
}
