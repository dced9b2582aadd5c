// What runs otherwise than in SQL: lost parentheses, strings, casts, and the arguments whose text a
// function reads as a pattern, a format or a time.
#include <algorithm>

#include "base/text.h"
#include "flink/expression/gates.h"
#include "regex/parser.h"

namespace route_router::expression {
namespace {

using schema::Root;
using schema::Type;
using enum Expression::Kind;

constexpr char kHintAtIf[] = "Write CASE WHEN ... THEN ... ELSE ... END for the IF.";

// How tightly the Java that a part becomes holds together.
enum class Binding { kChoice, kOr, kAnd, kEquality, kOrder, kSum, kProduct, kNot, kWhole };

Binding binding_of(const Expression& part, const Context& context) {
  using enum Binding;
  const Traits& traits = context.traits;
  if (part.kind == kCast && part.text.empty() && context.role == Role::kFilter) {
    return binding_of(part.operands.front(), context);
  }
  if (part.kind != kCall) return kWhole;
  if (part.is_arithmetic()) {
    if (traits.has_decimal_arithmetic && part.type.root == Root::kDecimal) return kWhole;
    if (traits.has_intervals && part.operands.back().kind == kTyped) return kWhole;
    return is_listed(part.text, "+ -") ? kSum : kProduct;
  }
  if (is_listed(part.text, "IF OR AND")) {
    return part.is_call("IF") ? kChoice : part.is_call("OR") ? kOr : kAnd;
  }
  if (traits.has_null_logic) return kWhole;
  if (part.text.starts_with("IS ")) return kEquality;
  if (!traits.compares_objects && is_listed(part.text, "< <= > >=")) return kOrder;
  return part.is_call("NOT") ? kNot : kWhole;
}

bool is_null_test(const Expression& part) {
  return part.is_call("IS NULL") || part.is_call("IS NOT NULL");
}

// Whether the call means the same without parentheses around the operand.
bool keeps_meaning(const Expression& call, Binding outer, const Expression& operand,
                   Binding inner) {
  using enum Binding;
  if (inner > outer) return true;
  if (inner == kEquality && (outer == kEquality || outer == kNot)) {
    return !is_null_test(call) && !is_null_test(operand);
  }
  if (inner < outer) {
    return inner != kChoice && inner <= kAnd &&
           (call.is_call("IS TRUE") || call.is_call("IS NOT FALSE"));
  }
  return &operand == &call.operands.front() || outer < kSum || call.is_call("+") ||
         (call.is_call("*") && operand.is_call("*"));
}

// Without the parentheses, an operator may get a condition where it wants a value, or the reverse.
bool compiles_regrouped(const Expression& call, Binding outer, const Expression& operand,
                        Binding inner, const Context& context) {
  using enum Binding;
  if (inner == kChoice) {
    return !is_null_test(call) && (outer < kOrder || &operand == &call.operands.front());
  }
  const Expression* leftmost = &operand;
  while (outer == kNot && (leftmost->is_call("AND") || leftmost->is_call("OR"))) {
    leftmost = &leftmost->operands.front();
  }
  return !is_null_test(*leftmost) && binding_of(*leftmost, context) != kOrder && inner != kEquality;
}

std::string hint_at_grouping(const Expression& call, const Expression& operand, Binding inner,
                             const Traits& traits) {
  if (inner == Binding::kChoice) return kHintAtIf;
  if (call.is_call("NOT") && is_null_test(operand)) {
    return fmt::format("Write {} IS {}NULL.", shown(operand.operands.front()),
                       operand.is_call("IS NULL") ? "NOT " : "");
  }
  if (inner < Binding::kSum) {
    return fmt::format("Write CASE WHEN {} THEN TRUE ELSE FALSE END, which stays whole.",
                       shown(operand));
  }
  if (!traits.has_cast) return "Multiply it out.";
  return operand.type.is_known() ? hint_at_cast(operand, operand.type) + " A cast stays whole."
                                 : hint_at_cast(operand, {Root::kBigInt}) +
                                       " A cast stays whole; for a fraction, cast to DOUBLE.";
}

// Whether the text is like the pattern at its start, where "9" stands for any run of digits.
bool starts_like(std::string_view text, std::string_view pattern) {
  for (const char c : pattern) {
    const std::size_t size = c == '9' ? std::min(text.find_first_not_of("0123456789"), text.size())
                             : text.starts_with(c) ? 1
                                                   : 0;
    if (size == 0) return false;
    text.remove_prefix(size);
  }
  return true;
}

bool is_timestamp(Root root) { return Type{root}.is_timestamp(); }

bool is_refused_regex(std::string_view pattern, const Traits& traits) {
  try {
    regex::parse(
        traits.escapes_strings ? std::string(pattern) : replace_all(pattern, R"(\\)", R"(\)"),
        false);
    return false;
  } catch (const Error& error) {
    return error.kind == ErrorKind::kInvalidPattern;
  }
}

bool check_like(const Expression& call, std::string_view pattern, Context& context) {
  if (is_refused_regex(pattern, context.traits)) {
    context.fail(call, has(call, "whose pattern is no regular expression"),
                 R"(Write ".*" for any text, and [*] or [(] for the character itself.)");
    return false;
  }
  const bool is_regex = pattern.find_first_of("*+?^$[(|{\\") != std::string_view::npos;
  const bool is_surely_regex =
      contains(pattern, ".*") || pattern.starts_with('^') || pattern.ends_with('$');
  if (contains(pattern, "%") ? !is_surely_regex : !is_regex && !pattern.empty()) {
    context.warn(call,
                 has(call,
                     "and Flink CDC's LIKE searches for a regular expression, in which % and _ are "
                     "plain characters"),
                 "Write '^abc' for 'abc%', 'abc$' for '%abc', '.*abc.*' for '%abc%', and '^a.c$' "
                 "for 'a_c'.");
  }
  return true;
}

// Java's SimpleDateFormat, and the DateTimeFormatter that takes more letters.
bool check_format(const Expression& call, std::string_view format, const Value& time,
                  Context& context) {
  const Root root = time.type.root;
  const bool is_strict = call.is_call("TO_DATE") && context.traits.parses_dates_strictly;
  const bool is_simple = call.is_call("DATE_FORMAT") ? is_timestamp(root) : !is_strict;
  if (is_strict && is_timestamp(time.text_of) && !contains(format, "T")) {
    context.warn(call, has(call, "which cannot read its argument and gives NULL"),
                 "Give it DATE_FORMAT of the timestamp.");
  }
  const char* hint = "Write a Java pattern, such as 'yyyy-MM-dd HH:mm:ss'.";
  bool is_quoted = false;
  for (const char c : format) {
    is_quoted = is_quoted != (c == '\'');
    if (is_simple && !is_quoted && is_ascii_letter(c) && !contains("GyMdkHmsSEDFwWahKzZYuXL", c)) {
      context.fail(call, has(call, "whose format has a letter that Java does not know"), hint);
      return false;
    }
    if (!is_quoted && root == Root::kDate && contains("HhKkmsSa", c)) {
      context.fail(call, has(call, "whose format asks a DATE for the time of day"), hint);
      return false;
    }
  }
  const std::size_t percent = format.find('%');
  if (percent != std::string_view::npos && percent + 1 < format.size() &&
      is_ascii_letter(format[percent + 1])) {
    context.warn(call, has(call, "whose format is MySQL's and not Java's"), hint);
  }
  return true;
}

// For the functions that read a time from text in their default format.
bool check_time_text(const Expression& call, const Value& text, Context& context) {
  const bool wants_date = call.is_call("TO_DATE");
  const bool is_strict = context.traits.parses_dates_strictly;
  bool is_read = true;
  if (text.string != nullptr) {
    const std::string& literal = text.string->text;
    is_read = wants_date ? starts_like(literal, "9-9-9") && (!is_strict || literal.size() == 10)
                         : starts_like(literal, "9-9-9 9:9:9");
  } else if (text.text_of != Root::kUnknown && text.text_of != Root::kVarChar &&
             text.text_of != Root::kChar) {
    is_read = wants_date && (is_timestamp(text.text_of)
                                 ? !is_strict
                                 : text.text_of == Root::kDate && context.traits.has_date_class);
  }
  if (is_read) return true;
  const char* format = wants_date ? "yyyy-MM-dd" : "yyyy-MM-dd HH:mm:ss";
  const std::string hint =
      is_timestamp(text.text_of)
          ? fmt::format("Give it DATE_FORMAT({}, '{}').", shown(call.operands.front()), format)
          : fmt::format("Give it text like '{}', or a format as its second argument.", format);
  if (call.is_call("TO_TIMESTAMP")) {
    context.fail(call, has(call, "which cannot read its argument"), hint);
    return false;
  }
  context.warn(call,
               has(call, "which cannot read its argument and gives {}",
                   wants_date && is_strict ? "NULL" : "nonsense"),
               hint);
  return true;
}

bool check_unit(const Expression& call, Context& context) {
  const Expression& unit = call.operands.front();
  const std::string name = replace_all(unit.text, "SQL_TSI_", "");
  const bool extracts = call.is_call("EXTRACT");
  if (is_listed(name, kTimeUnits) || (extracts && is_listed(name, "QUARTER WEEK DOY DOW"))) {
    return true;
  }
  context.fail(call, has(call, "whose unit Flink CDC lacks"), kHintAtUnit);
  return false;
}

// Calcite refuses a projection past Latin-1. Otherwise Java gets a backslash and four hexadecimal
// digits, which may happen to begin an escape.
bool is_spelled_in_java(char32_t c, Role role) {
  if (c <= 0xFF) return true;
  if (role == Role::kProjection || c > 0xFFFF) return false;
  const char32_t first = c >> 12;
  const bool has_three_octal_digits = (c & 0x0880) == 0;
  return first < 4 || (first < 8 && !has_three_octal_digits) || first == 0xB || first == 0xF;
}

bool is_number_text(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') || text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() &&
         (is_digit(text[0]) || text[0] == '.' || text == "NaN" || text == "Infinity") &&
         text.find_first_of(": ") == std::string_view::npos && !starts_like(text, "9-");
}

}  // namespace

bool seems_nullable(const Expression& part, const Context& context) {
  poll_interrupt();
  if (part.kind == kColumn) return context.columns(part.text).can_be_null;
  if (part.kind != kCall) return part.kind == kCast || part.is_null();
  if (is_listed(part.text, "AND OR NOT") || part.text.ends_with("LIKE") ||
      part.text.ends_with("SIMILAR TO")) {
    return std::ranges::any_of(
        part.operands, [&](const Expression& each) { return seems_nullable(each, context); });
  }
  return !is_listed(part.text, "= <> < <= > >= IN BETWEEN") && !part.text.starts_with("IS ") &&
         !part.text.starts_with("NOT ");
}

bool check_grouping(const Expression& call, Context& context) {
  using enum Binding;
  if (!context.drops_parentheses) return true;
  const Binding outer = binding_of(call, context);
  // These become methods, which hold their arguments together.
  if (context.traits.has_null_logic && outer <= kAnd && seems_nullable(call, context)) return true;
  if (is_listed(call.text, "IF CASE") && !context.traits.has_null_logic && !call.operands.empty() &&
      call.operands.front().is_call("IF")) {
    context.warn(
        call,
        has(call,
            "which means something else as Flink CDC drops the parentheses around its condition"),
        kHintAtIf);
  }
  if (outer == kWhole || outer == kChoice) return true;
  for (const Expression& operand : call.operands) {
    poll_interrupt();
    const Binding inner = binding_of(operand, context);
    if (keeps_meaning(call, outer, operand, inner)) continue;
    const bool compiles = compiles_regrouped(call, outer, operand, inner, context);
    context.report(compiles ? Problem::Kind::kDiffers : Problem::Kind::kFails, call,
                   has(call, "which {} as Flink CDC drops the parentheses around {}",
                       compiles ? "means something else" : "does not compile", shown(operand)),
                   hint_at_grouping(call, operand, inner, context.traits));
    if (!compiles) return false;
  }
  return true;
}

bool check_string(const Expression& string, Context& context) {
  const std::string& text = string.text;
  const Traits& traits = context.traits;
  const auto refuse = [&](std::string_view what, std::string hint) {
    context.fail(string, fmt::format("has a string with {}", what), std::move(hint));
    return false;
  };
  if (text.find_first_of("\r\n") != std::string_view::npos) {
    return refuse("a line break", "Keep each string on one line.");
  }
  if (!traits.has_unicode_strings) {
    const char* hint = R"(Write the character as Java does, such as \u00e9.)";
    for (std::size_t at = 0; at < text.size();) {
      if (!is_spelled_in_java(next_char(text, at), context.role)) {
        return refuse("a character outside Latin-1", hint);
      }
    }
    if (!is_ascii(text)) {
      context.warn(string,
                   "has a string with a character outside ASCII, which this version garbles", hint);
    }
    if (contains(text, "'")) {
      context.warn(string, "has a string with a quote in it, which this version doubles",
                   R"(Write \u0027 for the quote.)");
    }
  }
  if (traits.escapes_strings) return true;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      return refuse("a double quote, which ends it in Java", R"(Write \" for it.)");
    }
    if (text[at] != '\\') continue;
    if (++at == text.size() || !contains("btnfru\"'\\01234567", text[at])) {
      return refuse("a backslash that Java cannot read", "Double the backslash.");
    }
    context.note_quirk(string, "a backslash begins an escape");
  }
  return true;
}

bool check_arguments(const Expression& call, Values arguments, Context& context) {
  const auto literal = [&](std::size_t at) {
    return at < arguments.size() ? arguments[at].string : nullptr;
  };
  if (call.text.ends_with("LIKE") && arguments.size() == 2 && literal(1) != nullptr) {
    return check_like(call, literal(1)->text, context);
  }
  if (is_listed(call.text, "TO_DATE TO_TIMESTAMP UNIX_TIMESTAMP") && arguments.size() == 1) {
    return check_time_text(call, arguments[0], context);
  }
  if (is_listed(call.text, "DATE_FORMAT FROM_UNIXTIME TO_DATE TO_TIMESTAMP UNIX_TIMESTAMP") &&
      literal(1) != nullptr) {
    return check_format(call, literal(1)->text, arguments[0], context);
  }
  if (is_listed(call.text, "TIMESTAMPADD TIMESTAMPDIFF EXTRACT")) return check_unit(call, context);
  if (call.is_call("TRIM") && arguments.size() > 1) {
    context.warn(call, has(call, "and Flink CDC's TRIM always takes blanks from both ends"),
                 "Write REGEXP_REPLACE, with a pattern such as '^0+'.");
  }
  if (call.is_call("SUBSTR") && !context.traits.counts_from_one) {
    context.note_quirk(call, "SUBSTR counts from 0");
  }
  if (is_listed(call.text, "CONCAT ||") && context.role == Role::kProjection) {
    const auto nullable = std::ranges::find_if(arguments, [](const Value& each) {
      return each.null_source != nullptr && !each.null_source->is_null();
    });
    if (nullable == arguments.end()) return true;
    const std::string& column = nullable->null_source->text;
    context.report(
        Problem::Kind::kDiffers, call,
        has(call, "which writes the word null where {} is NULL", quote(column)),
        fmt::format("Write COALESCE({}, '').", shown(call.operands[nullable - arguments.begin()])),
        column);
  }
  return true;
}

Value value_of_cast(const Expression& cast, const Value& operand, Context& context) {
  const Traits& traits = context.traits;
  const Type& to = cast.type;
  const Root from = operand.type.root;
  const Expression& inner = cast.operands.front();
  const std::string what =
      fmt::format(fmt::runtime(cast.text.empty() ? "needs {} cast to {}" : "casts {} to {}"),
                  shown_with_type(inner, operand.type), name_of(to));
  const auto refuse = [&](std::string_view why) {
    return context.fail(cast, fmt::format("{}, {}", what, why),
                        hint_at_type(inner, operand.type, to, traits));
  };
  if (!to.is_known() || (!traits.has_cast && !cast.text.empty())) return {};
  if (!traits.has_cast || to.is_binary() ||
      (to.root >= Root::kDate && to.root != Root::kTimestamp)) {
    return refuse("which Flink CDC cannot do");
  }
  Value value{
      .type = to, .is_always_null = operand.is_always_null, .null_source = operand.null_source};
  if (to.is_text()) {
    value.string = operand.string;
    value.text_of = operand.type.is_text() ? operand.text_of : from;
    if (operand.type.is_binary() ||
        (!traits.has_date_class && (from == Root::kDate || from == Root::kTime))) {
      context.warn(cast, fmt::format("{}, which gives {}", what,
                                     operand.type.is_binary() ? "a Java address, and not the bytes"
                                                              : "a count of days or milliseconds"));
    }
  } else if (to.root == Root::kTimestamp && from != Root::kUnknown &&
             !operand.type.is_timestamp()) {
    const std::string_view text =
        operand.string != nullptr ? std::string_view(operand.string->text) : "";
    const bool is_date = from == Root::kDate || (text.size() == 10 && starts_like(text, "9-9-9"));
    const bool is_read = is_date ? traits.casts_date_to_timestamp
                                 : operand.type.is_text() && (operand.string == nullptr ||
                                                              starts_like(text, "9-9-9T9:9"));
    if (!is_read && !operand.is_always_null) {
      return refuse("which reads only text like '2024-12-31T23:59:59'");
    }
  } else if (to.root == Root::kBoolean) {
    if (!traits.casts_leniently && operand.type.is_number() && from != Root::kInt) {
      context.warn(cast, what + ", which is always true", "Compare it with 0.");
    }
  } else if (to.root != Root::kTimestamp) {
    value.is_always_null = value.is_always_null || operand.type.is_timestamp() ||
                           (operand.string != nullptr && !is_number_text(operand.string->text));
    const bool has_point = operand.type.is_approximate() || operand.type.scale > 0;
    if (!traits.casts_leniently &&
        ((value.is_always_null && !operand.is_always_null) || (has_point && to.is_integer()))) {
      return context.fail(cast, what + ", which this version cannot do");
    }
    if (value.is_always_null && !operand.is_always_null) {
      context.warn(cast, what + ", which always gives NULL",
                   operand.type.is_timestamp() ? "Write TIMESTAMPDIFF or DATE_FORMAT." : "");
    }
  }
  return value;
}

}  // namespace route_router::expression
