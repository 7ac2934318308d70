#include "driver/loan.h"

#include "base/file/descriptor.h"
#include "base/process/program.h"
#include "base/text/pattern.h"
#include "base/text/text.h"
#include "net/destination.h"
#include "store/settings/home.h"

#include <unistd.h>

int loan_main(int argc, char **argv, void (*edit)(cJSON *loan))
{
	autobuf struct buf input = {0};
	program_start_helper(argv, "usage: login <LOAN\nSee claw-driver(7).\n");
	program_option(argc, argv, NULL);
	fd_read(STDIN_FILENO, &input, SIZE_MAX / 2);
	autojson cJSON *loan = json_parse(buf_text(&input), input.length, NULL);
	if (!cJSON_IsObject(loan))
		die(EX_DATAERR, "the loan is not a JSON object");
	home_open("queue");
	edit(loan);
	autofree char *output = json_print(loan);
	return fd_write(STDOUT_FILENO, output, strlen(output)) ? EX_OK : EX_IOERR;
}

cJSON *loan_file(const cJSON *loan, const char *name)
{
	return json_member(json_get(loan, "files"), name);
}

cJSON *loan_object(cJSON *parent, const char *name)
{
	if (!cJSON_IsObject(json_member(parent, name)))
		json_set(parent, name, cJSON_CreateObject());
	return json_member(parent, name);
}

void loan_add_names(struct strings *names, const cJSON *object)
{
	json_each (entry, object)
		if (entry->string && !strings_have(names, entry->string))
			strings_add(names, entry->string);
}

const char *loan_variable(const cJSON *loan, const char *name)
{
	const char *value = json_text(json_get(loan, "variables"), name);
	return text_blank(value) ? NULL : value;
}

void loan_set_variable(cJSON *loan, const char *name, const char *value)
{
	json_set_string(json_get(loan, "variables"), name, value);
}

const char *loan_named_variable(const cJSON *loan, const char *name)
{
	const char *value = loan_variable(loan, name);
	return value || json_true(loan, "shared") ? value : getenv(name);
}

cJSON *key_of_text(const char *text)
{
	if (!text || text_blank(text) || text_equal(text, LOAN_PLACEHOLDER))
		return NULL;
	autofree char *trimmed = text_trim(xstrdup(text));
	return json_make("{text: %s}", trimmed);
}

cJSON *key_of_shell_line(const char *line, long long lifetime)
{
	return json_make("{command: [%s, %s, %s], lifetime: %lld}", "/bin/sh", "-c", line, lifetime);
}

void headers_set(cJSON *headers, const char *name, cJSON *key)
{
	autofree char *lower = text_lower(xstrdup(name));
	if (strpbrk(json_text(key, "text"), "\r\n"))
		die(EX_CONFIG, "the key for the header %s has a line break in it", name);
	if (key)
		json_set(headers, lower, key);
}

void headers_set_key(cJSON *headers, const char *names, const cJSON *key)
{
	autostrings struct strings list = {0};
	strings_split(&list, names, ",");
	for (size_t i = 0; key && i < list.count; i++) {
		cJSON *copy = json_copy(key);
		if (text_equal(text_lower(list.items[i]), "authorization"))
			json_set_string(copy, "prefix", "Bearer ");
		headers_set(headers, list.items[i], copy);
	}
}

bool header_may_be_secret(const char *name)
{
	autofree char *lower = text_lower(xstrdup(name));
	return !text_matches(lower, "accept* content-type user-agent *referer *title *-beta *version");
}

char *header_take_secret(cJSON *header)
{
	if (!header->string || !cJSON_IsString(header) || !header_may_be_secret(header->string))
		return NULL;
	char *text = header->valuestring;
	header->valuestring = xstrdup(LOAN_PLACEHOLDER);
	return text;
}

static void refuse_password(const char *url)
{
	struct url parsed;
	url_parse(&parsed, url);
	if (parsed.user)
		die(EX_CONFIG,
		    "a model's address has a password in it; claw can send a key only in a header");
}

void loan_allow(cJSON *loan, const char *url)
{
	refuse_password(url);
	json_append(loan, "addresses", cJSON_CreateString(url));
}

char *loan_route(cJSON *loan, const char *url, const char *paths, const cJSON *headers)
{
	autofree char *base = text_trim(xstrdup(url));
	if (!json_first(headers)) {
		loan_allow(loan, base);
		return xstrdup(base);
	}
	while (text_ends(base, "/"))
		base[strlen(base) - 1] = '\0';
	if (!text_starts(base, "http://") && !text_starts(base, "https://"))
		die(EX_CONFIG, "a model's address starts with neither http:// nor https://");
	const char *host = strstr(base, "://") + 3;
	refuse_password(base);
	if (strpbrk(base, "?#" TEXT_SPACE))
		die(EX_CONFIG, "a model's address has a query or a space in it; "
		               "claw can send a key only in a header");

	/* The address shows in the prefix, as agents tell by it what a server can do. */
	autofree char *prefix = format("/%d/%s", cJSON_GetArraySize(json_get(loan, "routes")), host);
	for (char *c = prefix; *c; c++)
		if (!text_is_alnum(*c) && !strchr("/.-", *c))
			*c = '_';
	json_append(loan, "routes",
	            json_make("{prefix: %s, url: %s, paths: %s, headers: %p}", prefix, base, paths,
	                      json_copy(headers)));
	return format(LOAN_GATEWAY "%s", prefix);
}

void loan_route_paths(cJSON *loan, const char *words)
{
	cJSON *routes = json_get(loan, "routes");
	autostrings struct strings list = {0};
	strings_split(&list, words, " ");
	for (size_t i = 0; i < list.count; i++) {
		cJSON *route = json_copy(cJSON_GetArrayItem(routes, cJSON_GetArraySize(routes) - 1));
		char *url = list.items[i];
		json_set_string(route, "paths", strsep(&url, "="));
		json_set_string(route, "url", url);
		cJSON_AddItemToArray(routes, route);
	}
}

void loan_add_subscription(cJSON *loan, const char *name, long long expires)
{
	json_set_number(json_get(loan, "subscriptions"), name, (double)expires);
}
