/* Helpers for dialects that write styles into the text, with markers such as * and `. */
#pragma once

#include "markup/part.h"

char character_before(const struct part *part, const char *at); /* at the start, \n */
const char *run_end(const struct part *part, const char *at);   /* or less, if that is far */
void markers_enclose(struct part *part, struct span *span, const char *opener, const char *closer);
void markers_open_quote_or_code(struct part *part, struct span *span, const char *at,
                                const char *language);

/* Puts an invisible space between backticks that would end the code, where nothing escapes them. */
void markers_separate_backticks(struct part *part, const char *at, unsigned styles);
