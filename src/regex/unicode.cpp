#include "regex/unicode.h"

#include <unicode/uchar.h>
#include <unicode/uset.h>

#include <algorithm>
#include <map>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "base/text.h"

namespace route_router::regex {
namespace {

bool in_java(char32_t c) {
  UVersionInfo age;
  u_charAge(static_cast<UChar32>(c), age);
  return age[0] >= 1 && age[0] <= 13;
}

char32_t map_case(char32_t c, UChar32 (*mapping)(UChar32)) {
  auto mapped = static_cast<char32_t>(mapping(static_cast<UChar32>(c)));
  return mapped != c && in_java(c) && in_java(mapped) ? mapped : c;
}

struct Cased {
  char32_t key;
  char32_t upper;
  char32_t self;
  auto operator<=>(const Cased&) const = default;
};

// Every character with another case, by key.
const std::vector<Cased>& cased_chars() {
  static const std::vector<Cased> table = [] {
    std::vector<Cased> result;
    for (const Range& range : unicode_set("[:Changes_When_Casemapped:]").ranges()) {
      for (char32_t c = range.first; c <= range.last; ++c) {
        result.push_back({case_key(c), map_case(c, u_toupper), c});
      }
    }
    std::sort(result.begin(), result.end());
    return result;
  }();
  return table;
}

}  // namespace

const CharSet& unicode_set(const std::string& pattern) {
  static std::map<std::string, CharSet> known;
  if (auto found = known.find(pattern); found != known.end()) return found->second;

  std::u16string wide(pattern.begin(), pattern.end());
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUSetPointer set(uset_openPattern(wide.c_str(), -1, &status));
  if (U_FAILURE(status)) throw std::bad_alloc();
  std::vector<Range> ranges;
  for (int i = 0; i < uset_getItemCount(set.getAlias()); ++i) {
    UChar32 first = 0;
    UChar32 last = 0;
    uset_getItem(set.getAlias(), i, &first, &last, nullptr, 0, &status);
    ranges.push_back({static_cast<char32_t>(first), static_cast<char32_t>(last)});
  }
  return known.emplace(pattern, CharSet(std::move(ranges))).first->second;
}

bool is_settled(char32_t c) {
  static const CharSet changed = {{0x0C04, 0x0C04},  {0x0F82, 0x0F83}, {0x10FC, 0x10FC},
                                  {0x1734, 0x1734},  {0xAB69, 0xAB69}, {0x11080, 0x11081},
                                  {0x16FE2, 0x16FE3}};
  return in_java(c) && !changed.contains(c);
}

const CharSet& line_breaks(bool unix_lines) {
  static const CharSet newline = CharSet::of('\n');
  static const CharSet any = {{'\n', '\n'}, {'\r', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}};
  return unix_lines ? newline : any;
}

char32_t case_key(char32_t c) { return map_case(map_case(c, u_toupper), u_tolower); }

CharSet fold_char(char32_t c, bool in_run) {
  char32_t key = case_key(c);
  if (!in_run && key == map_case(c, u_toupper)) return CharSet::of(c);
  std::vector<Range> ranges = {{key, key}};
  const std::vector<Cased>& table = cased_chars();
  for (auto it = std::lower_bound(table.begin(), table.end(), Cased{key, 0, 0});
       it != table.end() && it->key == key; ++it) {
    ranges.push_back({it->self, it->self});
  }
  return CharSet(std::move(ranges));
}

CharSet fold_range(Range range, bool unicode) {
  std::vector<Range> ranges = {range};
  auto inside = [range](char32_t c) { return c >= range.first && c <= range.last; };
  if (unicode) {
    for (const Cased& c : cased_chars()) {
      if (inside(c.upper) || inside(c.key)) ranges.push_back({c.self, c.self});
    }
  } else {
    for (char32_t base : {'A', 'a'}) {
      Range letters{std::max(range.first, base), std::min<char32_t>(range.last, base + 25)};
      if (letters.first <= letters.last) ranges.push_back({letters.first ^ 32, letters.last ^ 32});
    }
  }
  return CharSet(std::move(ranges));
}

namespace {

// `names` are separated by spaces. The sets are in ICU's syntax; `caseless` applies under (?i).
struct Named {
  std::string_view names;
  const char* set;
  const char* caseless = nullptr;
};

constexpr const char* kAnyCase = "[[:Lowercase:][:Uppercase:][:Lt:]]";
constexpr const char* kSpace = R"([[:Z:]\t-\r\x85])";
constexpr const char* kWord = R"([[:Alphabetic:][:M:][:Nd:][:Pc:]\u200C\u200D])";
constexpr const char* kHexDigit = R"([[:Nd:]a-fA-F\uFF21-\uFF26\uFF41-\uFF46])";

constexpr std::string_view kCategories =
    "C Cc Cf Cn Co Cs L LC Lm Lo M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl "
    "Zp Zs";

// Spelled exactly so, with or without "Is".
constexpr Named kExact[] = {
    {"Lu", "[:Lu:]", "[:LC:]"},
    {"Ll", "[:Ll:]", "[:LC:]"},
    {"Lt", "[:Lt:]", "[:LC:]"},
    {"LD javaLetterOrDigit", "[[:L:][:Nd:]]"},
    {"L1", R"([\x00-\xFF])"},
    {"all", "[:Any:]"},
    {"ASCII", "[:ASCII:]"},
    {"Alnum", "[0-9A-Za-z]"},
    {"Alpha", "[A-Za-z]"},
    {"Blank", R"([\t\x20])"},
    {"Cntrl", R"([\x00-\x1F\x7F])"},
    {"Digit", "[0-9]"},
    {"Graph", R"([\x21-\x7E])"},
    {"Lower", "[a-z]", "[A-Za-z]"},
    {"Print", R"([\x20-\x7E])"},
    {"Punct", R"([[\x21-\x7E]-[0-9A-Za-z]])"},
    {"Space", R"([\t-\r\x20])"},
    {"Upper", "[A-Z]", "[A-Za-z]"},
    {"XDigit", "[0-9A-Fa-f]"},
    {"javaLowerCase", "[:Lowercase:]", kAnyCase},
    {"javaUpperCase", "[:Uppercase:]", kAnyCase},
    {"javaTitleCase", "[:Lt:]", kAnyCase},
    {"javaAlphabetic", "[:Alphabetic:]"},
    {"javaIdeographic", "[:Ideographic:]"},
    {"javaDigit", "[:Nd:]"},
    {"javaDefined", "[:^Cn:]"},
    {"javaLetter", "[:L:]"},
    {"javaSpaceChar", "[:Z:]"},
    {"javaWhitespace", R"([[[:Z:]\t-\r\x1C-\x1F]-[\xA0\u2007\u202F]])"},
    {"javaISOControl", "[:Cc:]"},
    {"javaMirrored", "[:Bidi_Mirrored:]"},
    {"javaIdentifierIgnorable", R"([[:Cf:]\x00-\x08\x0E-\x1B\x7F-\x9F])"},
    {"javaJavaIdentifierStart", "[[:L:][:Nl:][:Sc:][:Pc:]]"},
    {"javaJavaIdentifierPart",
     R"([[:L:][:Nl:][:Sc:][:Pc:][:Nd:][:Mc:][:Mn:][:Cf:]\x00-\x08\x0E-\x1B\x7F-\x9F])"},
    {"javaUnicodeIdentifierStart javaUnicodeIdentifierPart", nullptr},
};

// In any letter case, after "Is" or under (?U).
constexpr Named kPosix[] = {
    {"ALPHA", "[:Alphabetic:]"},
    {"LOWER", "[:Lowercase:]", kAnyCase},
    {"UPPER", "[:Uppercase:]", kAnyCase},
    {"SPACE", kSpace},
    {"PUNCT", "[:P:]"},
    {"XDIGIT", kHexDigit},
    {"ALNUM", "[[:Alphabetic:][:Nd:]]"},
    {"CNTRL", "[:Cc:]"},
    {"DIGIT", "[:Nd:]"},
    {"BLANK", R"([[:Zs:]\t])"},
    {"GRAPH", "[^[:Z:][:Cc:][:Cs:][:Cn:]]"},
    {"PRINT", "[^[:Zl:][:Zp:][:Cc:][:Cs:][:Cn:]]"},
};

// In any letter case, after "Is".
constexpr Named kBinary[] = {
    {"ALPHABETIC", "[:Alphabetic:]"},
    {"ASSIGNED", "[:^Cn:]"},
    {"CONTROL", "[:Cc:]"},
    {"HEXDIGIT HEX_DIGIT", kHexDigit},
    {"IDEOGRAPHIC", "[:Ideographic:]"},
    {"JOINCONTROL JOIN_CONTROL", R"([\u200C\u200D])"},
    {"LETTER", "[:L:]"},
    {"LOWERCASE", "[:Lowercase:]", kAnyCase},
    {"NONCHARACTERCODEPOINT NONCHARACTER_CODE_POINT", "[:Noncharacter_Code_Point:]"},
    {"TITLECASE", "[:Lt:]", kAnyCase},
    {"PUNCTUATION", "[:P:]"},
    {"UPPERCASE", "[:Uppercase:]", kAnyCase},
    {"WHITESPACE WHITE_SPACE", kSpace},
    {"WORD", kWord},
};

bool found(const Property& property) { return property.set != nullptr || property.doubtful; }

Property look_up(std::span<const Named> table, std::string_view name, const Flags& flags) {
  for (const Named& entry : table) {
    if (!is_listed(name, entry.names)) continue;
    if (entry.set == nullptr) return {nullptr, true};
    bool caseless = flags.ignore_case && entry.caseless != nullptr;
    return {&unicode_set(caseless ? entry.caseless : entry.set)};
  }
  return {};
}

Property exact_name(std::string_view name, const Flags& flags) {
  if (is_listed(name, kCategories)) return {&unicode_set(fmt::format("[:gc={}:]", name))};
  return look_up(kExact, name, flags);
}

// ICU's name for the value of `property` that it reads loosely from `name`; empty if none.
std::string icu_name(UProperty property, std::string_view name, UPropertyNameChoice choice) {
  int value = u_getPropertyValueEnum(property, std::string(name).c_str());
  const char* result = u_getPropertyValueName(property, value, choice);
  return result == nullptr ? "" : result;
}

// The members of a script or block, unless it is newer than Java's Unicode.
Property members(const std::string& condition) {
  const CharSet& set = unicode_set(fmt::format("[:{}:]", condition));
  return (set & unicode_set("[:Age=13.0:]")).empty() ? Property{} : Property{&set};
}

Property script(std::string_view name) {
  std::string full = icu_name(UCHAR_SCRIPT, name, U_LONG_PROPERTY_NAME);
  bool spelled = equal_ignoring_case(name, full) ||
                 equal_ignoring_case(name, icu_name(UCHAR_SCRIPT, name, U_SHORT_PROPERTY_NAME));
  return spelled && !full.empty() ? members("sc=" + full) : Property{};
}

// Java takes a block's name with underscores, with spaces or with neither, but keeps the hyphen of
// the official name in the last two, and ICU does not say where hyphens are.
Property block(std::string_view name) {
  std::string full = icu_name(UCHAR_BLOCK, name, U_LONG_PROPERTY_NAME);
  if (full.empty()) return {nullptr, equal_ignoring_case(name, "SURROGATES_AREA")};
  if (full == "No_Block") return {};
  std::string identifier = full;
  if (full == "Greek_And_Coptic") identifier = "Greek";
  if (full == "Cyrillic_Supplement") identifier = "Cyrillic_Supplementary";
  if (full == "Combining_Diacritical_Marks_For_Symbols") identifier = "Combining_Marks_For_Symbols";
  auto words = split(full, '_');
  bool hyphenless = full != "Phags_Pa" &&
                    std::none_of(words.begin(), words.end(), [](auto w) { return w.size() == 1; });
  bool spelled = equal_ignoring_case(name, identifier) ||
                 (hyphenless && (equal_ignoring_case(name, replace_all(full, "_", " ")) ||
                                 equal_ignoring_case(name, replace_all(full, "_", ""))));
  return spelled ? members("blk=" + full) : Property{nullptr, true};
}

}  // namespace

std::optional<CharSet> shorthand_class(char32_t letter, const Flags& flags) {
  if (!is_ascii_letter(letter)) return std::nullopt;
  bool unicode = flags.unicode_classes;
  CharSet set;
  switch (letter | 0x20) {
    case 'd':
      set = unicode ? unicode_set("[:Nd:]") : CharSet{{'0', '9'}};
      break;
    case 's':
      set = unicode ? unicode_set(kSpace) : CharSet{{'\t', '\r'}, {' ', ' '}};
      break;
    case 'w':
      set = unicode ? unicode_set(kWord) : CharSet{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
      break;
    case 'h':
      set = unicode_set(R"([\t\x20\xA0\u1680\u180E\u2000-\u200A\u202F\u205F\u3000])");
      break;
    case 'v':
      set = line_breaks(false) | CharSet{{'\v', '\f'}};
      break;
    default:
      return std::nullopt;
  }
  return letter < 'a' ? ~set : set;
}

const CharSet& boundary_class(const Flags& flags) {
  return unicode_set(flags.unicode_classes ? kWord : "[[:L:][:Nd:]_]");
}

Property find_property(std::string_view name, const Flags& flags) {
  // Java changes the letter case of some names by Unicode's rules.
  if (!is_ascii(name)) return {nullptr, true};
  if (std::size_t equals = name.find('='); equals != std::string_view::npos) {
    std::string key = ascii_lower(name.substr(0, equals));
    std::string_view value = name.substr(equals + 1);
    if (key == "sc" || key == "script") return script(value);
    if (key == "blk" || key == "block") return block(value);
    return key == "gc" || key == "general_category" ? exact_name(value, flags) : Property{};
  }
  if (name.starts_with("In")) return block(name.substr(2));
  bool prefixed = name.starts_with("Is");
  if (prefixed) name.remove_prefix(2);
  Property result;
  if (prefixed) result = look_up(kBinary, ascii_upper(name), flags);
  if (!found(result) && (prefixed || flags.unicode_classes)) {
    result = look_up(kPosix, ascii_upper(name), flags);
  }
  if (!found(result)) result = exact_name(name, flags);
  return !found(result) && prefixed ? script(name) : result;
}

}  // namespace route_router::regex
