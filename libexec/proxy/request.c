#include "request.h"

#include "base/text/text.h"

#define TLS_HANDSHAKE 22
#define TLS_CLIENT_HELLO 1
#define TLS_SERVER_NAME 0

/* Bytes still to be read. Reading past their end gives nothing, and leaves nothing. */
struct span {
	const unsigned char *at;
	size_t length;
};

static struct span take(struct span *from, size_t length)
{
	struct span taken = {from->at, length <= from->length ? length : 0};
	from->at += taken.length;
	from->length = length <= from->length ? from->length - length : 0;
	return taken;
}

static size_t take_number(struct span *from, size_t width)
{
	struct span digits = take(from, width);
	size_t number = 0;
	for (size_t i = 0; i < digits.length; i++)
		number = number << 8 | digits.at[i];
	return number;
}

/* TLS puts a length of `width` bytes before each part whose size varies. */
static struct span take_part(struct span *from, size_t width)
{
	return take(from, take_number(from, width));
}

/* RFC 8446, section 4.1.2, and RFC 6066, section 3. */
static struct span find_server_name(struct span hello)
{
	take(&hello, 2 + 32); /* the version and the random bytes */
	take_part(&hello, 1); /* the session */
	take_part(&hello, 2); /* the ciphers */
	take_part(&hello, 1); /* the compression methods */
	struct span extensions = take_part(&hello, 2);
	while (extensions.length) {
		size_t type = take_number(&extensions, 2);
		struct span extension = take_part(&extensions, 2);
		if (type == TLS_SERVER_NAME) {
			take(&extension, 2 + 1); /* the length of a list of one, and that one's type */
			return take_part(&extension, 2);
		}
	}
	return extensions;
}

static enum head_result parse_tls(struct request *request, struct span input)
{
	request->kind = REQUEST_TLS;
	if (input.length < 5)
		return HEAD_INCOMPLETE;
	take(&input, 1 + 2); /* the record's type and version */
	size_t length = take_number(&input, 2);
	if (input.length < length)
		return HEAD_INCOMPLETE;
	struct span record = take(&input, length);
	if (take_number(&record, 1) != TLS_CLIENT_HELLO)
		return HEAD_MALFORMED;
	struct span name = find_server_name(take_part(&record, 3));
	autofree char *host = format("%.*s:443", (int)name.length, (const char *)name.at);
	return destination_parse(&request->destination, host) ? HEAD_COMPLETE : HEAD_MALFORMED;
}

static bool find_destination(struct request *request)
{
	const char *target = request->head.target, *host = head_field(&request->head, "host");
	if (text_equal(request->head.method, "CONNECT")) {
		request->kind = REQUEST_CONNECT;
		return destination_parse(&request->destination, target) && request->destination.port;
	}
	struct url url;
	bool whole = *target != '/';
	request->kind = REQUEST_HTTP;
	if ((whole ? !strstr(target, "://") : !host) || !url_parse(&url, whole ? target : host) ||
	    !text_equal(url.scheme, "http"))
		return false;
	request->destination = url.destination;
	request->path = whole ? url.path : target;
	return true;
}

enum head_result proxy_request_parse(struct request *request, const char *bytes, size_t length)
{
	if (length && *bytes == TLS_HANDSHAKE)
		return parse_tls(request, (struct span){(const unsigned char *)bytes, length});
	enum head_result result = head_parse(&request->head, HEAD_REQUEST, bytes, length);
	return result != HEAD_COMPLETE || find_destination(request) ? result : HEAD_MALFORMED;
}
