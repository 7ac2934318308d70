/* None of these opens a socket. */
#include "check.h"

#include "base/text/text.h"
#include "net/address.h"
#include "net/destination.h"
#include "net/head.h"

static void assert_public(const char *words, bool expected)
{
	autostrings struct strings spellings = {0};
	strings_split(&spellings, words, " ");
	for (size_t i = 0; i < spellings.count; i++) {
		autofree char *address = address_parse(spellings.items[i]);
		if (!address || address_is_public(address) != expected)
			fail_msg("%s", spellings.items[i]);
	}
}

TEST(private_and_metadata_addresses_are_not_public)
{
	assert_public("0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 "
	              "127.0.0.1 127.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 192.168.255.255 "
	              "198.18.0.0 198.19.255.255 224.0.0.1 255.255.255.255 "
	              "169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 "
	              ":: ::1 fe80::1 fec0::1 fc00::1 ff02::1 2001:db8::1",
	              false);
}

TEST(nor_are_they_in_another_spelling_or_inside_ipv6)
{
	assert_public("0 127.1 2130706433 0x7f000001 0177.0.0.1 0xA9.0xFE.0xA9.0xFE ::ffff:10.0.0.1 "
	              "::FFFF:a9fe:a9fe ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 "
	              "2002:7f00:1::1 2001:0:1::1",
	              false);
}

TEST(the_addresses_just_outside_those_ranges_are_public)
{
	assert_public("1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 "
	              "128.0.0.0 168.63.129.17 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 "
	              "192.167.255.255 192.169.0.0 223.255.255.255 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 "
	              "2001:200::1 2a00::1",
	              true);
}

TEST(a_destination_has_one_spelling)
{
	const char *const cases[][2] = {{"Example.COM.:0443", "example.com:443"},
	                                {"0x7f.1", "127.0.0.1"},
	                                {"[::FFFF:7f00:1]:80", "127.0.0.1:80"},
	                                {"[0::1]:5", "[::1]:5"},
	                                {"::1", "::1"},
	                                {"cafe", "cafe"}};
	const char *const bad[] = {"",     ":80", "a:",      "a:0",  "a:65536", "a:-1",      "a b",
	                           "a..b", "[a]", "[::1]80", "a`b`", "-a",      "fe80::1%lo"};
	struct destination destination;
	for (size_t i = 0; i < COUNT(cases); i++) {
		assert_true(destination_parse(&destination, cases[i][0]));
		assert_text(destination_text(&destination), cases[i][1]);
	}
	for (size_t i = 0; i < COUNT(bad); i++)
		assert_false(destination_parse(&destination, bad[i]));
}

TEST(a_head_that_two_readers_could_take_differently_is_malformed)
{
	const char *const fields[] = {"a: b\r\n c",
	                              "a : b",
	                              "a: b\nc: d",
	                              "a: b\rc",
	                              "Content-Length: 1\r\ncontent-length: 1",
	                              "Content-Length: +1",
	                              "Content-Length: 1\r\nTransfer-Encoding: chunked"};
	for (size_t i = 0; i < COUNT(fields); i++) {
		autofree char *text = format("POST / HTTP/1.1\r\n%s\r\n\r\n", fields[i]);
		autohead struct head head = {0};
		assert_int_equal(head_parse(&head, HEAD_REQUEST, text, strlen(text)), HEAD_MALFORMED);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(private_and_metadata_addresses_are_not_public),
	    cmocka_unit_test(nor_are_they_in_another_spelling_or_inside_ipv6),
	    cmocka_unit_test(the_addresses_just_outside_those_ranges_are_public),
	    cmocka_unit_test(a_destination_has_one_spelling),
	    cmocka_unit_test(a_head_that_two_readers_could_take_differently_is_malformed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
