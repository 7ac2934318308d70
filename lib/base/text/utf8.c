#include "base/text/utf8.h"

size_t utf8_decode(const char *text, size_t available, uint32_t *code_point)
{
	static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
	const unsigned char *byte = (const unsigned char *)text;
	if (!available || (*byte >= 0x80 && *byte < 0xC0) || *byte > 0xF4)
		return 0;
	size_t length = *byte < 0x80 ? 1 : *byte < 0xE0 ? 2 : *byte < 0xF0 ? 3 : 4;
	if (length > available)
		return 0;
	uint32_t value = length == 1 ? *byte : *byte & (0x7Fu >> length);
	for (size_t i = 1; i < length; i++) {
		if ((byte[i] & 0xC0) != 0x80)
			return 0;
		value = value << 6 | (byte[i] & 0x3F);
	}
	if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
		return 0;
	*code_point = value;
	return length;
}

size_t utf8_valid_length(const char *bytes, size_t length)
{
	size_t at = 0;
	for (size_t size = 1; size && at < length; at += size)
		size =
		    (signed char)bytes[at] > 0 ? 1 : utf8_decode(bytes + at, length - at, &(uint32_t){0});
	return at;
}

bool utf8_is_valid(const char *bytes, size_t length)
{
	return utf8_valid_length(bytes, length) == length;
}

static size_t units_begun_by(unsigned char byte)
{
	return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1;
}

size_t utf16_length(const char *text, size_t length)
{
	size_t units = 0;
	for (size_t i = 0; i < length; i++)
		units += units_begun_by(text[i]);
	return units;
}

size_t utf16_prefix(const char *text, size_t units)
{
	size_t at = 0;
	for (; text[at] && units_begun_by(text[at]) <= units; at++)
		units -= units_begun_by(text[at]);
	return at;
}
