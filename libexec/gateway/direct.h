/* As in claw's proxy, the owner's proxy is for public addresses alone. */
#pragma once

void direct_if_private(const char *origin); /* adds its host to no_proxy, for libcurl */
