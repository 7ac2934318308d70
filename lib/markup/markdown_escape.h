/*
 * What md4c is allowed to see. A character that it would take for markup, but a writer meant as
 * text, is hidden from it; so is whatever makes md4c 0.4 slow or unsafe. Private to this folder.
 */
#pragma once

#define SHIELD '^' /* punctuation that means nothing in Markdown */
#define MOST_COLUMNS 24

/* Ends in a newline, and has its tables as md4c needs them. Caller frees. */
char *shield_source(const char *markdown);

/* A copy of that, byte for byte, with SHIELD in the place of what is hidden. Caller frees. */
char *shield_copy(const char *source);
