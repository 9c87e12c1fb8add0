# `make` builds the programs into build/bin and installs nothing. docs/code.md lists the targets.

VERSION := 1.1.0
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

# Libraries. An optional one is used when pkg-config finds it, unless WITHOUT names it.

REQUIRED := jansson libpcre2-8 libcrypto
FOR_READING := zlib libzstd sqlite3 auparse libpsl
FOR_NETWORK := libcurl libmicrohttpd libssl libbrotlidec
found = $(foreach name,$(filter-out $(WITHOUT),$1),\
	$(shell $(PKG_CONFIG) --exists $(name) && echo $(name)))
READING := $(strip $(call found,$(FOR_READING)))
NETWORK := $(strip $(call found,$(FOR_NETWORK)))
FEATURES := $(shell echo $(READING:%=-DHAVE_%) $(NETWORK:%=-DHAVE_%) | tr a-z A-Z)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wimplicit-fallthrough \
	-Wno-missing-field-initializers
HARDENING ?= -D_FORTIFY_SOURCE=2 -fstack-protector-strong
ifeq ($(shell uname -s),Darwin)
LINK_FLAGS := -Wl,-dead_strip_dylibs
else
TUNING := -fno-plt
LINK_FLAGS := -pie -Wl,--as-needed,-z,relro,-z,now,-z,noexecstack
endif

PREPROCESSOR := -std=c17 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -DMCPSIFT_VERSION='"$(VERSION)"' \
	$(FEATURES) -Iinclude -Ilib \
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(REQUIRED) $(READING) $(NETWORK)) $(CPPFLAGS)
COMPILE = $(CC) $(PREPROCESSOR) $(WARNINGS) $(HARDENING) $(TUNING) -fPIC -fvisibility=hidden \
	-pthread $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LINK_FLAGS) -pthread $(LDFLAGS)
LIBRARIES := $(shell $(PKG_CONFIG) --silence-errors --libs $(REQUIRED) $(READING)) -lm $(LDLIBS)
NETWORK_LIBRARIES := $(if $(NETWORK),$(shell $(PKG_CONFIG) --libs $(NETWORK)))

# Sources. Capture is an archive of its own, so that the other tools link no network library.

under = $(sort $(shell find $1 -name '$2' 2>/dev/null))
objects = $(patsubst %,$(BUILD)/objects/%.o,$1)

CAPTURE_SOURCES := $(call under,lib/capture,*.c)
EMBEDDED := $(call under,lib,*.json) $(call under,lib,*.css) $(call under,lib,*.js)
LIBRARY_SOURCES := $(filter-out $(CAPTURE_SOURCES),$(call under,lib,*.c)) $(EMBEDDED)
COMMON_SOURCES := $(wildcard cmd/common/*.c)

TOOLS := $(filter-out mcpsift,$(basename $(notdir $(wildcard cmd/*.c))))
CAPTURE_TOOLS := $(filter record audit fixture selftest,$(TOOLS))
ifneq ($(shell $(CC) -dumpmachine | grep -c linux),1)
TOOLS := $(filter-out $(CAPTURE_TOOLS),$(TOOLS))
endif
PROGRAMS := $(BUILD)/bin/mcpsift $(TOOLS:%=$(BUILD)/bin/mcpsift-%)

ARCHIVES := $(BUILD)/libcommand.a $(BUILD)/libmcpsift.a
CAPTURE_ARCHIVES := $(BUILD)/libcommand.a $(BUILD)/libcapture.a $(BUILD)/libmcpsift.a

.PHONY: all clean FORCE
all: $(PROGRAMS)

clean:
	rm -rf $(BUILD)

# Writes a text to the target unless it is there, so that the file is as old as the text.
keep_current = mkdir -p $(@D) && { echo '$1' | cmp -s - $@ || echo '$1' >$@; }

# Everything is rebuilt when the compiler, its flags or the optional libraries change.
$(BUILD)/flags: FORCE
	@$(PKG_CONFIG) --exists $(REQUIRED) || { \
		echo "mcpsift needs pkg-config and the headers of jansson, PCRE2 and OpenSSL."; \
		echo "On Debian: apt install pkg-config libjansson-dev libpcre2-dev libssl-dev"; exit 1; } >&2
	@$(call keep_current,$(COMPILE) $(LINK))

$(BUILD)/objects/%.c.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# A data file lib/any/NAME.EXT is compiled in as `const struct bytes embedded_NAME_EXT`.
$(call objects,$(EMBEDDED)): $(BUILD)/objects/%.o: % $(BUILD)/flags
	@mkdir -p $(@D)
	@{ echo '#include "mcpsift/bytes.h"'; echo 'static const unsigned char text[] = {'; \
		od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; \
		echo 'const struct bytes embedded_$(subst .,_,$(<F)) ='; \
		echo '{(const char *)text, sizeof text - 1};'; } | $(COMPILE) -x c -c -o $@ -

$(BUILD)/libmcpsift.a: $(call objects,$(LIBRARY_SOURCES))
$(BUILD)/libcapture.a: $(call objects,$(CAPTURE_SOURCES))
$(BUILD)/libcommand.a: $(call objects,$(COMMON_SOURCES))
$(BUILD)/libsupport.a: $(call objects,$(wildcard tests/support/*.c))
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/bin/mcpsift: $(call objects,cmd/mcpsift.c) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBRARIES)

$(CAPTURE_TOOLS:%=$(BUILD)/bin/mcpsift-%): $(BUILD)/bin/mcpsift-%: $(call objects,cmd/%.c) \
		$(CAPTURE_ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBRARIES) $(NETWORK_LIBRARIES)

$(BUILD)/bin/mcpsift-%: $(call objects,cmd/%.c) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBRARIES)

include cmd/install/install.mk $(wildcard tests/*.mk bench/*.mk)
-include $(call under,$(BUILD)/objects,*.d)
