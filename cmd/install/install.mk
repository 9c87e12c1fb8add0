# Installing and packaging. PREFIX and DESTDIR work as usual.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/mcpsift
ZSHDIR ?= $(DATADIR)/zsh/site-functions

# A directory may hold spaces and quotes, so it is never a word of a list, and reaches the shell and
# pkg-config only through these.
quoted = '$(subst ','\'',$1)'
escaped = $(shell printf '%s\n' $(call quoted,$1) | sed 's/[^[:alnum:]/._+-]/\\&/g')

ifeq ($(shell uname -s),Darwin)
SHARED_NAME := libmcpsift.1.dylib
SHARED_LINK := libmcpsift.dylib
SHARED_FLAGS := -dynamiclib -install_name $(call quoted,$(LIBDIR)/$(SHARED_NAME))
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
		'Version: $(VERSION)' $(call quoted,Cflags: -I$(call escaped,$(INCLUDEDIR))) \
		$(call quoted,Libs: -L$(call escaped,$(LIBDIR)) -lmcpsift) >$@

all: $(BUILD)/lib/$(SHARED_NAME)

# $(call each_group,ACTION) gives ACTION a mode, a directory and files, and for a single file the
# name that it gets there. One list serves install and uninstall.
define each_group
$(call $1,755,$(BINDIR),$(PROGRAMS))
$(call $1,644,$(LIBDIR),$(BUILD)/lib/$(SHARED_NAME))
$(call $1,644,$(LIBDIR)/pkgconfig,$(BUILD)/mcpsift.pc)
$(call $1,644,$(INCLUDEDIR),include/mcpsift.h)
$(call $1,644,$(DATADIR)/man/man1,$(wildcard man/*.1))
$(call $1,644,$(DATADIR)/man/man3,$(wildcard man/*.3))
$(call $1,644,$(DATADIR)/man/man5,$(wildcard man/*.5))
$(call $1,644,$(DATADIR)/man/man7,$(wildcard man/*.7))
$(call $1,644,$(DOCDIR),README.md LICENSE $(wildcard CHANGELOG.md))
$(call $1,644,$(DOCDIR)/docs,$(wildcard docs/*.md docs/*.json docs/*.png))
$(call $1,644,$(DATADIR)/bash-completion/completions,cmd/install/mcpsift.bash,mcpsift)
$(call $1,644,$(ZSHDIR),cmd/install/mcpsift.zsh,_mcpsift)
endef

staged = $(call quoted,$(DESTDIR)$1)
copy = @install -d $(call staged,$2) && install -m $1 $3 $(call staged,$2/$4)
remove = @rm -f $(foreach name,$(or $4,$(notdir $3)),$(call staged,$2/$(name)))

.PHONY: install uninstall dist deb
install: all $(BUILD)/mcpsift.pc
	$(call each_group,copy)
	@ln -sf $(SHARED_NAME) $(call staged,$(LIBDIR)/$(SHARED_LINK))

uninstall:
	$(call each_group,remove)
	@rm -f $(call staged,$(LIBDIR)/$(SHARED_LINK))
	@rmdir $(call staged,$(DOCDIR)/docs) $(call staged,$(DOCDIR)) 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=mcpsift-$(VERSION)/ -o $(BUILD)/mcpsift-$(VERSION).tar.gz HEAD

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/mcpsift \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH) \
		ZSHDIR=/usr/share/zsh/vendor-completions
	@cmd/install/pack-deb $(BUILD)/deb $(VERSION)
