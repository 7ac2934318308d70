#include "base/text/mem.h"

#include <stdio.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

static void *checked(void *memory)
{
	if (!memory) {
		fputs("claw: out of memory\n", stderr);
		_exit(EX_TEMPFAIL);
	}
	return memory;
}

void free_indirect(void *pointer_to_pointer)
{
	free(*(void **)pointer_to_pointer);
}

void *xmalloc(size_t size)
{
	return checked(malloc(size ? size : 1));
}

void *xcalloc(size_t size)
{
	return checked(calloc(1, size ? size : 1));
}

void *xrealloc(void *old, size_t size)
{
	return checked(realloc(old, size ? size : 1));
}

char *xstrdup(const char *text)
{
	return text ? checked(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *vformat(const char *template, va_list values)
{
	char *text;
	return checked(vasprintf(&text, template, values) < 0 ? NULL : text);
}

char *format(const char *template, ...)
{
	va_list values;
	va_start(values, template);
	char *text = vformat(template, values);
	va_end(values);
	return text;
}

void replace(char **slot, char *value)
{
	free(*slot);
	*slot = value;
}
