# Installing and packaging. PREFIX and DESTDIR work as usual.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

ifeq ($(shell uname -s),Darwin)
SHARED_NAME := libmcpsift.1.dylib
SHARED_LINK := libmcpsift.dylib
SHARED_FLAGS := -dynamiclib -install_name $(LIBDIR)/$(SHARED_NAME)
else
SHARED_NAME := libmcpsift.so.1
SHARED_LINK := libmcpsift.so
SHARED_FLAGS := -shared -Wl,-soname,$(SHARED_NAME),--as-needed,-z,relro,-z,now
endif

$(BUILD)/lib/$(SHARED_NAME): $(call objects,lib/pipeline/library.c) $(BUILD)/libmcpsift.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(SHARED_FLAGS) -pthread $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/mcpsift.pc: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' 'Name: mcpsift' 'Description: Reads recordings of MCP servers as steps' \
		'Version: $(VERSION)' 'Cflags: -I$(INCLUDEDIR)' 'Libs: -L$(LIBDIR) -lmcpsift' >$@

all: $(BUILD)/lib/$(SHARED_NAME)

# Each is SOURCE:DESTINATION. One list serves install and uninstall.
into = $(foreach file,$1,$(file):$2/$(notdir $(file)))
EXECUTABLES := $(call into,$(PROGRAMS),$(BINDIR))
PLAIN_FILES := $(call into,$(BUILD)/lib/$(SHARED_NAME),$(LIBDIR)) \
	$(call into,$(BUILD)/mcpsift.pc,$(LIBDIR)/pkgconfig) \
	$(call into,include/mcpsift.h,$(INCLUDEDIR)) \
	$(foreach section,1 3 5 7,$(call into,$(wildcard man/*.$(section)),$(DATADIR)/man/man$(section))) \
	$(call into,README.md LICENSE,$(DATADIR)/doc/mcpsift) \
	$(call into,$(wildcard docs/*.md docs/*.json docs/*.png),$(DATADIR)/doc/mcpsift/docs) \
	cmd/install/mcpsift.bash:$(DATADIR)/bash-completion/completions/mcpsift \
	cmd/install/mcpsift.zsh:$(or $(ZSHDIR),$(DATADIR)/zsh/site-functions)/_mcpsift

copy = for pair in $2; do target="$(DESTDIR)$${pair\#*:}"; \
	install -d "$${target%/*}" && install -m $1 "$${pair%%:*}" "$$target" || exit 1; done

.PHONY: install uninstall dist deb
install: all $(BUILD)/mcpsift.pc
	@$(call copy,755,$(EXECUTABLES))
	@$(call copy,644,$(PLAIN_FILES))
	@ln -sf $(SHARED_NAME) "$(DESTDIR)$(LIBDIR)/$(SHARED_LINK)"

uninstall:
	@for pair in $(EXECUTABLES) $(PLAIN_FILES); do rm -f "$(DESTDIR)$${pair#*:}"; done
	@rm -f "$(DESTDIR)$(LIBDIR)/$(SHARED_LINK)"
	@rmdir "$(DESTDIR)$(DATADIR)/doc/mcpsift/docs" "$(DESTDIR)$(DATADIR)/doc/mcpsift" 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=mcpsift-$(VERSION)/ -o $(BUILD)/mcpsift-$(VERSION).tar.gz HEAD

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/mcpsift \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSHDIR=/usr/share/zsh/vendor-completions
	@cmd/install/pack-deb $(BUILD)/deb $(VERSION)
