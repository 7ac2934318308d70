/* The work behind `claw pair`, whose script checks the arguments. */
#include "access/chat.h"
#include "access/identity.h"
#include "access/pairing.h"
#include "access/policy.h"
#include "access/roster.h"
#include "base/file/file.h"
#include "base/process/program.h"
#include "base/text/text.h"
#include "store/queue/scan.h"
#include "store/settings/home.h"
#include "store/settings/manifest.h"
#include "store/settings/settings.h"

#include <stdio.h>
#include <unistd.h>

static const char usage[] = "usage: pair invite [--guest] | list [--json] | revoke [CHANNEL] ID\n"
                            "       pair allow CHANNEL GROUP\n";

static const struct {
	const char *list, *role;
} roles[] = {
    {"owners", "owner"}, {"allow", "guest"}, {"groups", "group"}, {"open_groups", "open-group"}};

static bool can_pair(const char *channel, bool guest)
{
	const char *variable = roster_variable(channel, guest ? "allow" : "owners");
	if (!pairing_possible(channel))
		log_warn("%s takes no codes, as channels.%s.dm_policy is %s", channel, channel,
		         setting_text("channels.%s.dm_policy", channel));
	else if (variable)
		log_warn("%s takes no owner's code, as %s names its owners: add the id there and restart "
		         "claw, or run '%s= claw restart'",
		         channel, variable, variable);
	return pairing_possible(channel) && !variable;
}

/* Fills in the manifest's pair_link, unless the receiver has yet to learn one of its fields. */
static void print_link(const char *channel, const char *code)
{
	autofree char *path = home_path("state/channels/%s/account.json", channel);
	autojson cJSON *account = file_json(path);
	autostrings struct strings pieces = {0};
	const char *template = manifest_value(manifest_find(CHANNEL_MANIFESTS, channel), "pair_link");
	strings_split(&pieces, template ? template : "", "{}");
	autobuf struct buf link = {0};
	for (size_t i = 0; i < pieces.count; i++) {
		const char *piece = pieces.items[i];
		bool is_field = i % 2;
		if (is_field)
			piece = text_equal(piece, "code") ? code : json_text(account, piece);
		if (is_field && !text_is_name(piece))
			return;
		buf_puts(&link, piece);
	}
	if (template)
		puts(buf_text(&link));
}

static int invite(bool guest)
{
	/* With none enabled, the token may be in the service's environment and not in ours. */
	bool none_enabled = !json_first(setting("channels.enabled"));
	autostrings struct strings pairable = {0};
	json_each (manifest, manifests(CHANNEL_MANIFESTS)) {
		bool wanted = none_enabled ? manifest_value(manifest, "pair_link") != NULL
		                           : json_has(setting("channels.enabled"), manifest->string);
		if (wanted && can_pair(manifest->string, guest))
			strings_add(&pairable, manifest->string);
	}
	if (!none_enabled && !pairable.count)
		return EX_CONFIG;
	autofree char *code = pairing_issue(guest);
	if (!code)
		die(EX_TEMPFAIL, "cannot make a code: %s", strerror(errno));
	if (guest && !json_first(setting("models.guest_env")))
		log_warn("%s", CHAT_NEEDS_KEY);
	fprintf(stderr,
	        "Whoever sends this code to the bot in the next %d minutes, while claw runs, "
	        "becomes %s.\n",
	        PAIRING_MINUTES, guest ? "a guest" : "an owner");
	puts(code);
	for (size_t i = 0; i < pairable.count; i++)
		print_link(pairable.items[i], code);
	return program_flush();
}

/* [{channel, role, id, list}]. Caller frees. */
static cJSON *everyone(void)
{
	cJSON *all = cJSON_CreateArray();
	json_each (manifest, manifests(CHANNEL_MANIFESTS)) {
		for (size_t i = 0; i < COUNT(roles); i++) {
			autojson cJSON *ids = roster_read(manifest->string, roles[i].list);
			json_each (id, ids)
				cJSON_AddItemToArray(all, json_make("{channel: %s, role: %s, id: %s, list: %s}",
				                                    manifest->string, roles[i].role,
				                                    id->valuestring, roles[i].list));
		}
	}
	return all;
}

static int list_all(bool json)
{
	autojson cJSON *all = everyone();
	autojson cJSON *codes = pairing_pending();
	json_each (code, codes)
		cJSON_AddItemToArray(all,
		                     json_make("{role: %s, code: %s, expires: %lld}",
		                               json_true(code, "guest") ? "guest" : "owner",
		                               json_text(code, "code"), json_integer(code, "expires")));
	json_each (entry, all) {
		autofree char *line = json_print(entry);
		autofree char *left = clock_span(json_integer(entry, "expires") - clock_now());
		if (json)
			puts(line);
		else if (json_get(entry, "code"))
			printf("%-9s %-11s %s (for %s more)\n", "code", json_text(entry, "role"),
			       json_text(entry, "code"), left);
		else
			printf("%-9s %-11s %s\n", json_text(entry, "channel"), json_text(entry, "role"),
			       json_text(entry, "id"));
	}
	return program_flush();
}

/* A supergroup may be listed under the id that it had before, and WhatsApp has two for a person. */
static bool entry_matches(const cJSON *entry, const char *id)
{
	const char *channel = json_text(entry, "channel");
	bool group = text_ends(json_text(entry, "list"), "groups");
	autojson cJSON *chat = chat_read(channel, id);
	autofree char *listed = identity_normal(channel, json_text(entry, "id"), group);
	autostrings struct strings ids = {0};
	strings_take(&ids, identity_normal(channel, id, group));
	identity_add(&ids, channel, json_get(chat, "formerly"));
	identity_add(&ids, channel, json_get(chat, "route.senderAliases"));
	return strings_have(&ids, listed);
}

static bool is_refused(const char *path)
{
	autojson cJSON *record = file_json(path);
	if (!json_string(record, "channel") || json_get(record, "source"))
		return false;
	return policy_decide(record).role == ROLE_STRANGER;
}

static void add_admitted(void *paths, const struct place *place)
{
	if (!place->for_agent || !text_equal(place->state, "waiting"))
		return;
	for (size_t i = 0; i < place->names.count; i++) {
		autofree char *path = format("%s/%s", place->directory, place->names.items[i]);
		if (!is_refused(path))
			strings_add(paths, path);
	}
}

/* The runner cannot tell a revocation from a mistake in the settings, so only we drop these. */
static void drop_refused(const struct strings *paths)
{
	size_t dropped = 0;
	for (size_t i = 0; i < paths->count; i++)
		dropped += is_refused(paths->items[i]) && unlink(paths->items[i]) == 0;
	if (dropped)
		printf("Dropped %zu waiting message%s.\n", dropped, dropped == 1 ? "" : "s");
}

/* A NULL channel means whichever has the id. */
static int revoke_id(const char *channel, const char *id)
{
	if (!channel && pairing_cancel(id))
		return puts("That code no longer works.") < 0;
	autojson cJSON *all = everyone();
	const char *found = NULL;
	json_each (entry, all) {
		if ((channel && !json_is(entry, "channel", channel)) || !entry_matches(entry, id))
			continue;
		if (found && !json_is(entry, "channel", found))
			die(EX_USAGE, "%s is known on two channels: put %s or %s before it", id, found,
			    json_text(entry, "channel"));
		found = json_text(entry, "channel");
	}
	if (!found)
		die(EX_DATAERR, "%s is not in 'claw pair list'", id);

	autostrings struct strings waiting = {0};
	queue_scan_active(add_admitted, &waiting);
	json_each (entry, all) {
		if (!json_is(entry, "channel", found) || !entry_matches(entry, id))
			continue;
		const char *list = json_text(entry, "list");
		autofree char *error = roster_edit(SETTINGS_REMOVE, found, list, json_text(entry, "id"));
		if (error)
			die(EX_CONFIG, "%s", error);
		autojson cJSON *left = roster_read(found, list);
		if (json_has(left, json_text(entry, "id")))
			die(EX_CONFIG, "%s is the linked account, which is an owner until it is unlinked", id);
		printf("Revoked %s %s %s.\n", found, json_text(entry, "role"), json_text(entry, "id"));
		const char *policy = text_ends(list, "groups") ? "group_policy" : "dm_policy";
		if (policy_is(found, policy, "open"))
			log_warn("channels.%s.%s is open, so %s still gets in", found, policy, id);
	}
	drop_refused(&waiting);
	return EX_OK;
}

static int allow_group(const char *channel, const char *id)
{
	if (!manifest_find(CHANNEL_MANIFESTS, channel))
		die(EX_USAGE, "there is no channel %s", channel);
	autofree char *error = roster_edit(SETTINGS_ADD, channel, "groups", id);
	if (error)
		die(EX_CONFIG, "%s", error);
	puts("The group is allowed. Write there again, and I will answer.");
	if (!json_first(setting("models.guest_env")))
		printf("But %s.\n", CHAT_NEEDS_KEY);
	return program_flush();
}

int main(int argc, char **argv)
{
	program_start_helper(argv, usage);
	program_option(argc, argv, NULL);
	const char *verb = argv[optind];
	char **rest = argv + optind + 1;
	settings_open(NULL);
	if (text_equal(verb, "invite"))
		return invite(rest[0]);
	if (text_equal(verb, "list"))
		return list_all(rest[0]);
	if (text_equal(verb, "allow") && rest[0] && rest[1])
		return allow_group(text_lower(rest[0]), rest[1]);
	if (text_equal(verb, "revoke") && rest[0])
		return rest[1] ? revoke_id(text_lower(rest[0]), rest[1]) : revoke_id(NULL, rest[0]);
	program_misuse("unknown verb, or too few arguments");
}
