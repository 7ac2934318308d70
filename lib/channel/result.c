#include "channel/channel.h"

struct call_result call_result_from_http(const struct http_response *response, bool from_platform)
{
	long status = response->status;
	if (!status)
		return (struct call_result){.kind = response->may_have_arrived ? RESULT_UNCERTAIN
		                                                               : RESULT_UNREACHABLE,
		                            .reason = response->error};
	/* An answer from a proxy or a captive portal is only believed about size and rate. */
	if (!from_platform && status != 413 && status != 429)
		return (struct call_result){.kind = RESULT_SERVER_ERROR};
	if (status / 100 == 2)
		return (struct call_result){.kind = RESULT_OK};
	if (status == 429) {
		double seconds = strtod(json_text(response->headers, "retry-after"), NULL);
		bool sane = seconds > 0 && seconds * SECOND < 7 * DAY;
		return (struct call_result){.kind = RESULT_RATE_LIMITED,
		                            .wait = sane ? (long long)(seconds * SECOND) : SECOND};
	}
	if (status == 401) /* the reply can wait for a new token */
		return (struct call_result){.kind = RESULT_UNREACHABLE};
	bool client_error = status / 100 == 4 && status != 407 && status != 408;
	return (struct call_result){.kind = client_error ? RESULT_REFUSED : RESULT_SERVER_ERROR};
}
