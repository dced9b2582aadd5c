# Test programs that need no server.

UNIT_SOURCES := $(sort $(wildcard test/*/*_test.cpp))
UNIT_LIBS := $(CORE_LIBS) -lgtest -lgtest_main -pthread
TEST_FLAGS ?= -O0
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

$(BUILD)/test/%.o: test/%.cpp | $(GENERATED)
	@mkdir -p $(@D)
	$(CXX) $(STRICT) -Itest $(TEST_FLAGS) -c $< -o $@

$(BUILD)/sanitized/%.o: $(BUILD)/joined/%.cpp | $(GENERATED)
	@mkdir -p $(@D)
	$(CXX) $(STRICT) -Wno-subobject-linkage -Og -g1 $(SANITIZE) -c $< -o $@

# The same tests, over the core as shipped and over the core under ASan and UBSan.
$(BUILD)/unit: $(UNIT_SOURCES:test/%.cpp=$(BUILD)/test/%.o) $(CORE_OBJECTS)
	$(CXX) $^ $(UNIT_LIBS) -o $@

$(BUILD)/unit-sanitized: $(UNIT_SOURCES:test/%.cpp=$(BUILD)/test/%.o) \
    $(JOINED_SOURCES:$(BUILD)/joined/%.cpp=$(BUILD)/sanitized/%.o)
	$(CXX) $(SANITIZE) $^ $(UNIT_LIBS) -o $@

$(BUILD)/compare: $(BUILD)/test/regex/differential/compare.o $(CORE_OBJECTS)
	$(CXX) $^ $(CORE_LIBS) -o $@

$(BUILD)/fuzzed/%.o: %.cpp | $(GENERATED)
	@mkdir -p $(@D)
	clang++ $(STRICT) -Itest -O1 -gline-tables-only $(SANITIZE) -fsanitize=fuzzer-no-link -c $< -o $@

$(BUILD)/fuzzer: $(patsubst %.cpp,$(BUILD)/fuzzed/%.o,test/fuzz/main.cpp $(JOINED_SOURCES))
	clang++ $(SANITIZE) -fsanitize=fuzzer $^ $(CORE_LIBS) -o $@

unit: $(BUILD)/unit
	$(BUILD)/unit --gtest_brief=1

.PHONY: unit
