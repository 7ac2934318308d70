#include "base/text/base64.h"

#include "base/text/mem.h"

char *base64_encode(const void *data, size_t length)
{
	const unsigned char *bytes = data;
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char *text = xmalloc((length + 2) / 3 * 4 + 1), *at = text;
	for (size_t i = 0; i < length; i += 3) {
		uint32_t group = 0;
		for (size_t j = i; j < i + 3; j++)
			group = group << 8 | (j < length ? bytes[j] : 0);
		for (size_t j = 0; j < 4; j++)
			*at++ = i + j <= length ? digits[group >> (18 - 6 * j) & 63] : '=';
	}
	*at = '\0';
	return text;
}
