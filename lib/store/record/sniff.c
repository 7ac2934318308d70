#include "store/record/sniff.h"

#include "base/text/text.h"
#include "base/text/utf8.h"

#include <unistd.h>

#define HEAD_BYTES 512
#define JPEG_SEGMENTS_MAX 1000

/* The first match wins. A ? stands for any byte. */
static const struct {
	const char *start, *type, *extension;
} signatures[] = {
    {"\x89PNG\r\n\x1A\n", "image/png", ".png"},
    {"\xFF\xD8\xFF", "image/jpeg", ".jpg"},
    {"GIF87a", "image/gif", ".gif"},
    {"GIF89a", "image/gif", ".gif"},
    {"RIFF????WEBP", "image/webp", ".webp"},
    {"????ftyphei", "image/heic", ".heic"},
    {"????ftypavif", "image/avif", ".avif"},
    {"OggS????????????????????????OpusHead", "audio/ogg", ".ogg"},
    {"OggS", "application/ogg", ".ogg"},
    {"RIFF????WAVE", "audio/wav", ".wav"},
    {"fLaC", "audio/flac", ".flac"},
    {"ID3\2", "audio/mpeg", ".mp3"},
    {"ID3\3", "audio/mpeg", ".mp3"},
    {"ID3\4", "audio/mpeg", ".mp3"},
    {"\xFF\xFB", "audio/mpeg", ".mp3"},
    {"\xFF\xFA", "audio/mpeg", ".mp3"},
    {"\xFF\xE3", "audio/mpeg", ".mp3"},
    {"\xFF\xF2", "audio/mpeg", ".mp3"},
    {"\xFF\xF3", "audio/mpeg", ".mp3"},
    {"????ftypM4A", "audio/mp4", ".m4a"},
    {"????ftypqt", "video/quicktime", ".mov"},
    {"????ftyp", "video/mp4", ".mp4"},
    {"\x1A\x45\xDF\xA3", "video/webm", ".webm"},
    {"%PDF-", "application/pdf", ".pdf"},
    {"PK\3\4", "application/zip", ".zip"},
    {"\x1F\x8B", "application/gzip", ".gz"},
};

static bool starts_as(const unsigned char *head, size_t length, const char *pattern)
{
	for (size_t i = 0; pattern[i]; i++)
		if (i == length || (pattern[i] != '?' && head[i] != (unsigned char)pattern[i]))
			return false;
	return true;
}

static const char *type_of(const unsigned char *head, size_t length)
{
	for (size_t i = 0; i < COUNT(signatures); i++)
		if (starts_as(head, length, signatures[i].start))
			return signatures[i].type;
	size_t end = length == HEAD_BYTES ? HEAD_BYTES - 3 : length; /* the last character may be cut */
	return utf8_valid_length((const char *)head, length) >= end ? "text/plain"
	                                                            : "application/octet-stream";
}

static unsigned big_endian(const unsigned char *bytes, int count)
{
	unsigned number = 0;
	while (count--)
		number = number << 8 | *bytes++;
	return number;
}

static void measure_jpeg(int fd, cJSON *entry)
{
	unsigned char segment[9];
	off_t at = 2;
	for (int i = 0; i < JPEG_SEGMENTS_MAX; i++) {
		if (pread(fd, segment, sizeof segment, at) != sizeof segment || segment[0] != 0xFF)
			return;
		if (segment[1] >= 0xC0 && segment[1] <= 0xC3) { /* the start of a frame */
			json_set_number(entry, "width", big_endian(segment + 7, 2));
			json_set_number(entry, "height", big_endian(segment + 5, 2));
			return;
		}
		at += segment[1] == 0xFF ? 1 : 2 + big_endian(segment + 2, 2);
	}
}

void sniff_file(int fd, cJSON *entry)
{
	unsigned char head[HEAD_BYTES];
	ssize_t length = pread(fd, head, sizeof head, 0);
	const char *type = type_of(head, length > 0 ? (size_t)length : 0);
	json_set_string(entry, "type", type);
	if (text_equal(type, "image/jpeg"))
		measure_jpeg(fd, entry);
	if (text_equal(type, "image/png") && length >= 24) {
		json_set_number(entry, "width", big_endian(head + 16, 4));
		json_set_number(entry, "height", big_endian(head + 20, 4));
	}
}

const char *sniff_extension(const char *type)
{
	for (size_t i = 0; i < COUNT(signatures); i++)
		if (text_equal(signatures[i].type, type))
			return signatures[i].extension;
	return "";
}
