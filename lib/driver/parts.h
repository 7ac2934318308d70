/* A prompt as the list of parts that an agent takes. The caller frees the list. */
#pragma once

#include "base/text/json.h"

typedef cJSON *image_form(const char *type, const char *base64);

/*
 * Its images, each in the agent's own form. One that cannot be read, or that a model would refuse
 * in this turn and every later one, is left out with a note.
 */
cJSON *image_parts(const cJSON *prompt, image_form *wrap);

cJSON *prompt_parts(const cJSON *prompt, image_form *wrap); /* between its context and its text */

/*
 * Claude Code and Codex cut a long piece of added context, so memory goes in pieces of under
 * 10,000 bytes. This is the piece with that number, or NULL past the end. Caller frees.
 */
char *memory_piece(const char *memory, int number);
#define MEMORY_PIECES 25 /* enough for two files of 32 KiB, even if no byte of them is UTF-8 */
