# Only the webhook receiver needs libmicrohttpd, and it is left out where that is missing.
ifeq ($(shell $(CC) $(CPPFLAGS) -M -include microhttpd.h -x c /dev/null >/dev/null 2>&1 && echo yes),yes)
$(B)/bin/claw-hook-recv: LIBRARIES += -lmicrohttpd
else
LEFT_OUT += lib/channels/telegram/claw-hook-recv/%
endif
