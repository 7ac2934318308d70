/*
 * Prepares Markdown for md4c. A character that md4c would read as markup, but that the writer meant
 * as text, is hidden behind a placeholder. So is whatever makes md4c 0.4 slow or unsafe.
 */
#pragma once

#define PLACEHOLDER '^' /* punctuation that means nothing in Markdown */
#define MAX_COLUMNS 24

/* Adds a final newline, and rewrites tables as md4c needs them. Caller frees. */
char *markdown_normalize(const char *markdown);

/* A copy of normalized Markdown, of the same length, with the placeholders in. Caller frees. */
char *markdown_escape(const char *normalized);
