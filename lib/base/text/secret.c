#include "base/text/secret.h"

#include "base/text/text.h"

/* Anything shorter is a placeholder, and masking it would garble ordinary text. */
#define SHORTEST_SECRET 12

static struct strings secrets;

void secret_register(const char *secret)
{
	if (strlen(secret) >= SHORTEST_SECRET && !strings_have(&secrets, secret))
		strings_add(&secrets, secret);
}

size_t secret_mask_piece(char *bytes, size_t length)
{
	const char *end = bytes + length;
	size_t unfinished = 0;
	for (size_t i = 0; i < secrets.count; i++) {
		const char *secret = secrets.items[i];
		size_t size = strlen(secret);
		for (char *at = bytes; (at = memchr(at, *secret, (size_t)(end - at))); at++) {
			size_t left = (size_t)(end - at);
			if (left >= size && !memcmp(at, secret, size))
				memset(at, '*', size);
			else if (left < size && left > unfinished && !memcmp(at, secret, left))
				unfinished = left;
		}
	}
	return unfinished;
}

char *secret_mask(char *text)
{
	if (text)
		secret_mask_piece(text, strlen(text));
	return text;
}

char *secret_clip(const char *text, size_t units)
{
	autofree char *start = xstrndup(text, 4 * units + SECRET_MAX);
	return text_clip(secret_mask(start), units);
}
