/* cmocka, and what it needs included first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text/mem.h"

#define TEST(name) static void name(void **state)

/* Takes over `got`. */
static inline void assert_text(char *got, const char *expected)
{
	autofree char *owned = got;
	assert_non_null(owned);
	assert_string_equal(owned, expected);
}
