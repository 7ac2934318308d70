/* Prints the word on stdin that a mistyped one most likely meant, if any is close. */
#include "base/file/file.h"
#include "base/text/text.h"

#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	autobuf struct buf input = {0};
	autostrings struct strings words = {0};
	fd_read(STDIN_FILENO, &input, 1 << 20);
	strings_split(&words, buf_text(&input), TEXT_SPACE);
	const char *nearest = "";
	for (size_t i = 0, least = 6; argc == 2 && i < words.count; i++) {
		/* Of two that are as near, one of the same length has only had its letters swapped. */
		const char *word = words.items[i];
		size_t distance = 2 * text_distance(argv[1], word) + (strlen(word) != strlen(argv[1]));
		if (distance < least) {
			least = distance;
			nearest = word;
		}
	}
	return puts(nearest) < 0;
}
