/* Mathematics and unfenced diffs, in which no character is Markdown. Private to this folder. */
#pragma once

/* A copy, of the same length, with their punctuation behind placeholders. Caller frees. */
char *verbatim_hide(const char *source);
