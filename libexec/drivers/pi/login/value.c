#include "value.h"

#include "base/text/pattern.h"
#include "base/text/text.h"
#include "driver/loan.h"

#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" TEXT_DIGITS

const char *scope_variable(const struct scope *scope, const char *name)
{
	const char *own = json_text(scope->own, name);
	return *own ? own : loan_named_variable(scope->before, name);
}

static void hide_variable(const struct scope *scope, const char *name)
{
	if (loan_variable(scope->loan, name))
		loan_set_variable(scope->loan, name, LOAN_PLACEHOLDER);
}

cJSON *scope_take_variable(const struct scope *scope, const char *name)
{
	hide_variable(scope, name);
	const char *own = json_text(scope->own, name);
	return key_of_text(*own ? own : loan_variable(scope->before, name));
}

static char *expand(const struct scope *scope, const char *value, bool is_key)
{
	autobuf struct buf text = {0};
	for (const char *at = value; *at;) {
		size_t braced = text_starts(at, "${");
		size_t length = *at == '$' ? strspn(at + 1 + braced, NAME_BYTES) : 0;
		if (!length || strspn(at + 1 + braced, TEXT_DIGITS) || (braced && at[2 + length] != '}')) {
			at += *at == '$' && strspn(at + 1, "$!");
			buf_add(&text, at++, 1);
			continue;
		}
		autofree char *name = xstrndup(at + 1 + braced, length);
		if (!scope_variable(scope, name))
			return NULL;
		buf_puts(&text, scope_variable(scope, name));
		if (is_key && !text_matches(name, "USER LOGNAME HOME CLAW_*"))
			hide_variable(scope, name);
		at += 1 + length + 2 * braced;
	}
	return buf_take(&text);
}

char *value_expand(const struct scope *scope, const char *value)
{
	return expand(scope, value, false);
}

cJSON *value_take_key(const struct scope *scope, const char *value)
{
	if (!value || *value == '!')
		return value ? key_of_shell_line(value + 1, KEY_COMMAND_LIFETIME) : NULL;
	autofree char *text = expand(scope, value, true);
	return key_of_text(text);
}
