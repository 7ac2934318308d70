/* cJSON cuts a string at \u0000, fails on a lone surrogate and rounds long ids: mend those first.
 */
#include "base/text/json.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#include <ctype.h>

#define EXACT_DIGITS 15

/* The text is copied only if something in it needs mending. */
struct mender {
	const char *at, *end, *copied;
	struct buf mended;
};

static void substitute(struct mender *mender, size_t length, const char *replacement)
{
	buf_add(&mender->mended, mender->copied, (size_t)(mender->at - mender->copied));
	buf_puts(&mender->mended, replacement);
	mender->copied = mender->at += length;
}

/* The value of a \uXXXX escape, or -1. */
static long escaped_unit(const char *at, const char *end)
{
	char digits[5] = "";
	if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
		return -1;
	memcpy(digits, at + 2, 4);
	return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

static void mend_escape(struct mender *mender)
{
	long unit = escaped_unit(mender->at, mender->end);
	if (unit < 0 && mender->at[1] == 'u')
		substitute(mender, 2, "\\?"); /* which cJSON refuses, as it should the original */
	else if (unit < 0)
		mender->at += 2;
	else if (unit >> 10 == 0x36 && escaped_unit(mender->at + 6, mender->end) / 1024 == 0x37)
		mender->at += 12;
	else if (unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF))
		substitute(mender, 6, UTF8_REPLACEMENT);
	else
		mender->at += 6;
}

static void mend_string(struct mender *mender)
{
	for (mender->at++; mender->at < mender->end;) {
		signed char byte = (signed char)*mender->at;
		uint32_t code_point;
		size_t left = (size_t)(mender->end - mender->at), size;
		if (byte == '\\' && left > 1) {
			mend_escape(mender);
		} else if (byte > 0) {
			mender->at++;
			if (byte == '"')
				return;
		} else if ((size = utf8_decode(mender->at, left, &code_point))) {
			mender->at += size;
		} else {
			substitute(mender, 1, UTF8_REPLACEMENT);
		}
	}
}

static void mend_number(struct mender *mender)
{
	size_t length = 0, digits = 0;
	for (const char *at = mender->at; at < mender->end; at++, length++) {
		if (isdigit((unsigned char)*at))
			digits++;
		else if (!*at || !strchr("+-.eE", *at))
			break;
	}
	if (digits > EXACT_DIGITS && digits + (*mender->at == '-') == length) {
		autofree char *quoted = format("\"%.*s\"", (int)length, mender->at);
		substitute(mender, length, quoted);
	} else {
		mender->at += length;
	}
}

static int line_of(const char *text, const char *at)
{
	int line = 1;
	for (; text < at; text++)
		line += *text == '\n';
	return line;
}

cJSON *json_parse(const char *text, size_t length, int *line)
{
	struct mender mender = {.at = text, .end = text + length, .copied = text};
	while (mender.at < mender.end) {
		if (*mender.at == '"')
			mend_string(&mender);
		else if (*mender.at == '-' || (*mender.at >= '0' && *mender.at <= '9'))
			mend_number(&mender);
		else
			mender.at++;
	}
	if (mender.mended.data) {
		substitute(&mender, 0, "");
		text = mender.mended.data;
		length = mender.mended.length;
	}

	const char *stop = text;
	cJSON *value = cJSON_ParseWithLengthOpts(text, length, &stop, false);
	while (value && stop < text + length && isspace((unsigned char)*stop))
		stop++;
	if (stop < text + length) {
		cJSON_Delete(value);
		value = NULL;
	}
	if (!value && line)
		*line = line_of(text, stop);
	buf_free(&mender.mended);
	return value;
}
