#include "driver/parts.h"

#include "base/file/file.h"
#include "base/text/base64.h"
#include "base/text/text.h"
#include "driver/driver.h"

#include <errno.h>

#define IMAGE_BYTES ((size_t)3750000) /* in base64, the 5 MB that models take */
#define PROMPT_BYTES ((size_t)20 << 20)
#define PIECE_BYTES 8000
#define PIECE_SLACK 1500 /* in which to find the end of a line */
#define IMAGE_TYPES "image/png image/jpeg image/gif image/webp"

static cJSON *add_images(cJSON *parts, const cJSON *prompt, image_part_fn *wrap)
{
	size_t room = PROMPT_BYTES;
	json_each (image, json_get(prompt, "images")) {
		const char *path = json_text(image, "path"), *type = json_text(image, "type");
		autobuf struct buf bytes = {0};
		bool known = text_in(type, IMAGE_TYPES);
		if (known && file_read(path, &bytes, room < IMAGE_BYTES ? room : IMAGE_BYTES)) {
			autofree char *data = base64_encode(bytes.data, bytes.length);
			cJSON_AddItemToArray(parts, wrap(type, data));
			room -= bytes.length;
		} else {
			driver_note("%s is not shown to the model: %s", path_base(path),
			            known ? strerror(errno) : "no model reads its format");
		}
	}
	return parts;
}

static void add_text(cJSON *parts, const char *text)
{
	if (!text_blank(text))
		cJSON_AddItemToArray(parts, json_make("{type: text, text: %s}", text));
}

cJSON *mcp_image_part(const char *type, const char *base64)
{
	return json_make("{type: image, mimeType: %s, data: %s}", type, base64);
}

cJSON *image_parts(const cJSON *prompt, image_part_fn *wrap)
{
	return add_images(cJSON_CreateArray(), prompt, wrap);
}

cJSON *prompt_parts(const cJSON *prompt, image_part_fn *wrap)
{
	cJSON *parts = cJSON_CreateArray();
	add_text(parts, json_text(prompt, "context"));
	add_images(parts, prompt, wrap);
	add_text(parts, json_text(prompt, "text"));
	return parts;
}

static const char *piece_start(const char *memory, int number)
{
	const char *at = memory + strnlen(memory, (size_t)number * PIECE_BYTES);
	size_t rest_of_line = strcspn(at, "\n");
	if (number && rest_of_line < PIECE_SLACK)
		return at + rest_of_line;
	while ((*at & 0xC0) == 0x80) /* inside a character */
		at++;
	return at;
}

char *memory_piece(const char *memory, int number)
{
	const char *start = memory ? piece_start(memory, number) : "";
	return *start ? xstrndup(start, (size_t)(piece_start(memory, number + 1) - start)) : NULL;
}
