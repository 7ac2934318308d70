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

char *secret_mask(char *text)
{
	for (size_t i = 0; i < secrets.count; i++) {
		size_t length = strlen(secrets.items[i]);
		for (char *at = text; (at = strstr(at, secrets.items[i])); at += length)
			memset(at, '*', length);
	}
	return text;
}
