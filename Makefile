# make, make install, make installcheck: as for any PGXS extension.
# make command, install-command: route-audit alone, which needs no PostgreSQL server.
# make demo, test, test-all, lint, bench, fuzz, dist, deb, freeze: see docs/development.md.

PG_CONFIG ?= pg_config
export PG_CONFIG
BUILD := .build

EXTENSION := route_router
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" route_router.control)

# The release that this version's upgrade script starts from.
PREVIOUS := 0.2.0

# The core is everything but the two front ends. It is built without PostgreSQL's include path.
CORE_SOURCES := $(filter-out src/pg/% src/cli/%,$(sort $(wildcard src/*/*.cpp src/*/*/*.cpp)))
# A folder's sources joined into one file compile in a third of the time. `make JOINED=` compiles
# file by file, which is quicker after a small edit.
JOINED ?= 1
JOINED_SOURCES := $(patsubst src/%/,$(BUILD)/joined/%.cpp,$(sort $(dir $(CORE_SOURCES))))
CORE_OBJECTS := $(if $(JOINED),$(JOINED_SOURCES:.cpp=.o),$(CORE_SOURCES:%.cpp=$(BUILD)/core/%.o))
CORE_LIBS := -lpcre2-8 -lyaml -licuuc -lmd -lfmt
COMMAND := $(BUILD)/route-audit
COMMAND_OBJECTS := $(patsubst %.cpp,$(BUILD)/core/%.o,$(sort $(wildcard src/cli/*.cpp)))
GENERATED := $(BUILD)/generated/finding_codes.inc $(BUILD)/generated/finding_pages.inc
WERROR ?= -Werror
STRICT := -std=c++20 -Wall -Wextra $(WERROR) -Isrc -I$(BUILD)/generated -MMD -MP
# When g++ 12 optimizes, it takes plain std::string code for an overlapping copy (GCC bug 105329).
OPTIMIZE ?= -O2 -g1 -Wno-restrict
CORE_FLAGS := $(STRICT) $(OPTIMIZE) -fPIC -fvisibility=hidden

# These goals install what they need, so they must work before PGXS is there.
STANDALONE := generated command install-command \
  demo test test-all lint bench fuzz dist deb unit $(BUILD)/%
ifneq ($(filter-out $(STANDALONE),$(or $(MAKECMDGOALS),all)),)

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's development files are missing: install those that test/packages.sh lists for "build", or set PG_CONFIG)
endif

PG_BUILD := $(BUILD)/pg-$(firstword $(shell $(PG_CONFIG) --version --includedir-server | cksum))
PG_OBJECTS := $(patsubst src/pg/%.cpp,$(PG_BUILD)/%.o,$(sort $(wildcard src/pg/*.cpp)))

MODULE_big := route_router
OBJS := $(PG_OBJECTS) $(CORE_OBJECTS)
INSTALL_SQL := $(BUILD)/$(EXTENSION)--$(EXTVERSION).sql
UPGRADE_SQL := $(BUILD)/$(EXTENSION)--$(PREVIOUS)--$(EXTVERSION).sql
DATA_built := $(INSTALL_SQL) $(UPGRADE_SQL)
UPGRADES := src/pg/upgrades
DATA := $(filter-out $(UPGRADES)/$(notdir $(UPGRADE_SQL)),$(wildcard $(UPGRADES)/*.sql))
SHLIB_LINK := $(CORE_LIBS) -lstdc++ -Wl,--version-script=src/pg/exports.map
REGRESS := $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS := --load-extension=$(EXTENSION) --encoding=UTF8 --no-locale
EXTRA_CLEAN := $(BUILD)
SCRIPTS_built := $(COMMAND)
override with_llvm = no
include $(PGXS)

# PGXS would look for the command in a folder below bindir.
uninstall: uninstall-from-bindir
uninstall-from-bindir:
	rm -f '$(DESTDIR)$(bindir)/route-audit'
.PHONY: uninstall-from-bindir

$(PG_BUILD)/%.o: src/pg/%.cpp | $(GENERATED)
	@mkdir -p $(@D)
	$(CXX) $(STRICT) $(OPTIMIZE) -fPIC -fno-strict-aliasing -fwrapv -isystem $(includedir_server) \
	  $(EXTRA_CPPFLAGS) -c $< -o $@

# The library is linked again when PG_CONFIG names another server, or the objects are others.
$(shlib): src/pg/exports.map $(BUILD)/linked-for
$(BUILD)/linked-for: FORCE
	@mkdir -p $(@D); echo $(OBJS) | cmp -s - $@ || echo $(OBJS) >$@

$(INSTALL_SQL): src/pg/$(EXTENSION).sql
	install -D -m 644 $< $@

# Users' views depend on the objects, so these are replaced and never dropped. A privilege that a
# user has revoked stays so: a GRANT is kept only if it is marked as "since" this version.
$(UPGRADE_SQL): src/pg/$(EXTENSION).sql Makefile
	@mkdir -p $(@D)
	sed -E '1s/CREATE (EXTENSION $(EXTENSION))/ALTER \1 UPDATE/; /^GRANT /{/since $(EXTVERSION)/!d}; s/^CREATE /&OR REPLACE /' $< >$@

freeze: $(UPGRADE_SQL)
	install -m 644 $^ $(UPGRADES)

endif

command: $(COMMAND)
$(COMMAND): $(COMMAND_OBJECTS) $(CORE_OBJECTS)
	$(CXX) $^ $(CORE_LIBS) -lpq -lmariadb -pthread -o $@

$(BUILD)/core/src/cli/about.o: route_router.control
$(BUILD)/core/src/cli/about.o: CORE_FLAGS += -DROUTE_ROUTER_RELEASE='"$(EXTVERSION)"'

# The manual page is --help, and what route-audit.h2m adds to it.
$(COMMAND).1: $(COMMAND) src/cli/route-audit.h2m
	help2man --no-info --version-option=--release --include=src/cli/route-audit.h2m --output=$@ $<

PREFIX ?= /usr/local
install-command: $(COMMAND) $(COMMAND).1
	install -D $(COMMAND) '$(DESTDIR)$(PREFIX)/bin/route-audit'
	install -D -m 644 $(COMMAND).1 '$(DESTDIR)$(PREFIX)/share/man/man1/route-audit.1'

# The pages of the findings are compiled in. An edit of a page's text leaves the codes as they are.
PAGES := $(sort $(wildcard docs/findings/*.md)) docs/findings.md
$(GENERATED): $(BUILD)/generated/finding_%.inc: $(PAGES) docs/findings src/audit/findings/pages.awk
	@mkdir -p $(@D)
	@awk -v what=$* -f $(lastword $^) $(PAGES) >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
generated: $(GENERATED)

$(BUILD)/core/%.o: %.cpp | $(GENERATED)
	@mkdir -p $(@D)
	$(CXX) $(CORE_FLAGS) -c $< -o $@

.SECONDEXPANSION:
$(JOINED_SOURCES): $(BUILD)/joined/%.cpp: src/% $$(sort $$(wildcard src/$$*/*.cpp))
	@mkdir -p $(@D)
	awk 'FNR == 1 { print "#line 1 \"" FILENAME "\"" } 1' $(filter %.cpp,$^) >$@

# After #line, g++ takes a source for a header, where an anonymous namespace would be a mistake.
$(BUILD)/joined/%.o: $(BUILD)/joined/%.cpp | $(GENERATED)
	$(CXX) $(CORE_FLAGS) -Wno-subobject-linkage -c $< -o $@

include test/programs.mk

demo:
	@test/demo.sh
test:
	@test/run.sh $(SUITES)
test-all:
	@test/run_all.sh $(SUITES)
lint:
	@test/lint.sh
bench:
	@test/bench/run.sh $(BENCH)
fuzz:
	@test/fuzz/run.sh
dist:
	@test/packages.sh dist
	@git diff --quiet HEAD || echo 'The archive holds the last commit, without the changes since.'
	git archive --prefix=$(EXTENSION)-$(EXTVERSION)/ --output=$(EXTENSION)-$(EXTVERSION).zip HEAD
deb:
	@test/packages.sh build deb
	@MAKE='$(MAKE)' .ci/deb.sh $(EXTVERSION)

.PHONY: generated command install-command demo test test-all lint bench fuzz dist deb freeze FORCE
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
