/* Allocation that cannot fail: out of memory ends the program, and the queues survive that. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Frees a variable when it leaves its scope. */
#define autofree __attribute__((cleanup(free_indirect)))
void free_indirect(void *pointer_to_pointer);

/* The caller frees what these return. */
void *xmalloc(size_t size);
void *xcalloc(size_t size);
void *xrealloc(void *old, size_t size);
char *xstrdup(const char *text); /* NULL stays NULL */
char *xstrndup(const char *text, size_t length);
char *format(const char *template, ...) PRINTF(1);
char *vformat(const char *template, va_list values);

/* Frees *slot, and stores `value` there without copying it. */
void replace(char **slot, char *value);
