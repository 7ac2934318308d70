/* The first bytes that a sandbox sends to the proxy, and those that a server answers. */
#include "../fuzz.h"

#include "../../../libexec/proxy/request.h"

/* Nothing in a head that passes can start another line when it is passed on. */
static void expect_same_fields(const struct head *head)
{
	autobuf struct buf text = {0};
	autohead struct head again = {0};
	buf_puts(&text, "HTTP/1.1 200 OK\r\n");
	head_copy_fields(head, "", &text);
	buf_puts(&text, "\r\n");
	assert(head_parse(&again, HEAD_RESPONSE, text.data, text.length) == HEAD_COMPLETE);
	assert(again.length == text.length && again.count == head->count);
}

/* What the owner is shown and told to type names the very place that was asked for. */
static void expect_one_spelling(const struct destination *destination)
{
	struct destination again;
	autofree char *text = destination_text(destination);
	assert(!text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]")] && *text != '-');
	assert(destination_parse(&again, text) && text_equal(again.host, destination->host));
	assert(again.port && again.port == destination->port);
}

void fuzz(const char *bytes, size_t length)
{
	struct request request = {0};
	autohead struct head response = {0};
	if (proxy_request_parse(&request, bytes, length) == HEAD_COMPLETE) {
		assert(request.head.length <= length);
		expect_one_spelling(&request.destination);
		expect_same_fields(&request.head);
	}
	head_free(&request.head);
	if (head_parse(&response, HEAD_RESPONSE, bytes, length) == HEAD_COMPLETE)
		expect_same_fields(&response);
}
