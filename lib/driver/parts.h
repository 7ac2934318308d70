/* A prompt as the list of parts that an agent takes. The caller frees the list. */
#pragma once

#include "base/text/json.h"

typedef cJSON *image_part_fn(const char *type, const char *base64);
image_part_fn mcp_image_part; /* MCP's form, which several agents share */

/*
 * The prompt's images, each in the agent's own form. One that cannot be read is left out with a
 * note. So is one that the model would refuse, since it would make every later turn fail too.
 */
cJSON *image_parts(const cJSON *prompt, image_part_fn *wrap);

cJSON *prompt_parts(const cJSON *prompt, image_part_fn *wrap); /* context, images and text */

/*
 * Agents truncate a long piece of added context, so memory goes in pieces of under 10,000 bytes.
 * Returns the piece with that number, or NULL past the end. Caller frees.
 */
char *memory_piece(const char *memory, int number);
#define MEMORY_PIECES 36 /* enough for three files of 32 KiB, even if no byte of them is UTF-8 */
