#include "base/yaml/scalar.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/keys.h"
#include "base/text.h"
#include "base/yaml/credentials.h"

namespace route_router::yaml {
namespace {

constexpr std::string_view kTrue = "true True TRUE yes Yes YES on On ON";
constexpr std::string_view kFalse = "false False FALSE no No NO off Off OFF";
constexpr std::string_view kNotFinite = ".inf .Inf .INF .nan .NaN .NAN";

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

bool is_number(std::string_view text) {
  text = without_sign(text);
  if (is_listed(text, kNotFinite)) return true;
  if (text.starts_with("0x")) return consists_of(text.substr(2), "0123456789abcdefABCDEF_");
  if (text.starts_with("0b")) return consists_of(text.substr(2), "01_");
  const std::size_t exponent = text.find_first_of("eE");
  if (exponent != std::string_view::npos &&
      !consists_of(without_sign(text.substr(exponent + 1)), kDecimalDigits)) {
    return false;
  }
  const std::string_view mantissa = text.substr(0, exponent);
  const auto dots = std::count(mantissa.begin(), mantissa.end(), '.');
  // Jackson leaves base-60 integers as text, but not base-60 fractions.
  return dots <= 1 && consists_of(mantissa, dots == 1 ? "0123456789_.:" : "0123456789_") &&
         mantissa != "." && mantissa.front() != '_';
}

// Whether Java prints this number as it was typed.
bool survives_as_number(std::string_view text) {
  constexpr std::size_t kPlainDigits = 7;   // from 10^7, Double.toString uses an exponent
  constexpr std::size_t kExactDigits = 15;  // what a double holds
  if (text == "0") return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  if (!consists_of(whole, kDecimalDigits) || whole.starts_with('0')) return false;
  if (whole.size() == text.size()) return true;
  const std::string_view fraction = text.substr(whole.size() + 1);
  return consists_of(fraction, kDecimalDigits) && (fraction == "0" || !fraction.ends_with('0')) &&
         whole.size() <= kPlainDigits && whole.size() + fraction.size() <= kExactDigits;
}

bool is_respelled_number(const Node& value) {
  return value.is_plain() && is_number(value.text) && !survives_as_number(value.text);
}

std::string_view flink_text(const Node& value) {
  if (value.is_plain() && is_listed(value.text, kTrue)) return "true";
  if (value.is_plain() && is_listed(value.text, kFalse)) return "false";
  return value.text;
}

// The "..." keeps the value as wrong as it is to Flink.
std::string without_stray_line(const Node& value) {
  return value.stray_line > 0 ? value.text.substr(0, value.stray_line) + "..."
                              : std::string(flink_text(value));
}

// Where a value that goes on below its key has taken in a mis-indented option, or npos.
std::size_t find_swallowed_option(const Node& value) {
  constexpr std::size_t kLoginBytes = 200;
  if (!value.below_key) return std::string_view::npos;
  const std::string_view text = value.text;
  std::size_t word = 0;
  std::size_t word_end = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    poll_interrupt();
    const char c = text[i];
    if (is_key_char(c)) {
      if (word_end != i) word = i;
      word_end = i + 1;
    } else if ((c == ':' || c == '=') && word_end > word) {
      const bool is_key = c == ':' && word_end == i && trim(text.substr(i + 1, 1)).empty();
      const bool is_url = text.substr(i).starts_with("://");
      const bool has_login = is_url && contains(text.substr(i, kLoginBytes), "@");
      if (is_key || has_login || names_secret(text.substr(word, word_end - word))) {
        return word;
      }
      word = word_end;
    } else if (c != ' ' && c != '"' && c != '\'') {
      word = word_end;
    }
  }
  return std::string_view::npos;
}

// Whether all that stands below the key is "name:value", and no host, URL or table with its value.
bool is_option_itself(const Node& value) {
  const std::string_view text = value.text;
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, is_key_char));
  const std::string_view rest = text.substr(name.size());
  return value.below_key && !name.empty() && name != "jdbc" && !contains(name, ".") &&
         (rest.starts_with('=') ||
          (rest.size() > 1 && rest[0] == ':' && rest[1] != '/' && !is_digit(rest[1])));
}

// As find_swallowed_option for SQL, in which `token = 1` is no option, and nothing inside quotes is
// one.
std::size_t find_option_in_sql(const Node& value) {
  const std::string_view text = value.text;
  bool in_quotes = false;
  std::size_t word = 0;
  for (std::size_t i = 0; value.below_key && i < text.size(); ++i) {
    poll_interrupt();
    if (text[i] == '\'') in_quotes = !in_quotes;
    if (text[i] == ':' && !in_quotes &&
        (text.substr(i).starts_with("://") ||
         names_secret(replace_all(text.substr(word, i - word), "\"", "")))) {
      return i + 1;
    }
    if (!is_key_char(text[i]) && text[i] != '"') word = i + 1;
    if (text[i] == '"' && !text.substr(i).starts_with("\":")) word = i + 1;
  }
  return std::string_view::npos;
}

void refuse_nul(const std::string& what, const Node& value) {
  if (value.text.find('\0') == std::string::npos) return;
  throw error_at(value.line, what + " holds a NUL character",
                 R"(Use single quotes: inside double quotes, \0 is a YAML escape.)");
}

Error empty_error(std::string_view key, const Node& value) {
  const char* effect =
      value.is_null() ? R"( is empty, which Flink CDC reads as the text "null")" : " is empty";
  return error_at(value.line, quote(key) + effect,
                  key == "replace-symbol"
                      ? "Put the symbol in single quotes, as in replace-symbol: '#', or remove "
                        "the key."
                      : "Give it a value, in single quotes if it starts with # or another sign.");
}

}  // namespace

void refuse_alias(const std::string& what, const Node& node) {
  if (node.kind != Node::Kind::kAlias) return;
  throw error_at(node.line, what + " is a YAML alias, which Flink CDC reads as its own name",
                 "Write the value out, in single quotes if it starts with *.");
}

std::string read_needed_value(std::string_view key, const Node& value, Variables& variables) {
  const std::string what = quote(key);
  refuse_alias(what, value);
  if (!value.is_scalar()) {
    throw error_at(value.line,
                   fmt::format("{} is a {}, not text", what, value.is_list() ? "list" : "mapping"),
                   "Write one text, with commas between patterns, in single quotes if it starts "
                   "with [ or {. Render a template before reading it.");
  }
  if (value.is_null() && value.text != "null") throw empty_error(key, value);
  if (value.tag == Node::Tag::kOther) {
    throw error_at(value.line, what + " starts with a YAML tag",
                   "Put the value in single quotes if the ! is part of it.");
  }
  refuse_nul(what, value);
  if (value.stray_line > 0 || find_swallowed_option(value) != std::string_view::npos ||
      (is_option_itself(value) && !key.ends_with(".mapping"))) {
    throw error_at(
        value.line, what + " runs on over the next lines and takes in another option",
        fmt::format("Close its quote, or indent the next option no further than {}.", what));
  }
  if (value.style != Node::Style::kQuoted) {
    if (auto error = find_lookalike(value.text, value.line)) throw std::move(*error);
  }
  if (is_respelled_number(value)) {
    throw error_at(value.line, what + " is a number to YAML, and Flink CDC would respell it",
                   "Put the value in single quotes.");
  }
  Variables::Filled filled = variables.fill(flink_text(value));
  if (filled.withheld) {
    throw error_at(value.line,
                   fmt::format("{} uses variable {}, a credential", what, quote(*filled.withheld)),
                   "Give the name a variable of its own, so that no password is shown.");
  }
  // `!!str ''` is how to say that an empty symbol is meant.
  if (filled.text.empty() && key == "replace-symbol" && value.tag != Node::Tag::kString) {
    throw empty_error(key, value);
  }
  return std::move(filled.text);
}

std::optional<std::string> read_description(const Node& value, Variables& variables) {
  if (!value.is_scalar() || value.is_null()) return std::nullopt;
  refuse_nul("\"description\"", value);
  return without_credentials(variables.fill(flink_text(value)).text);
}

std::optional<std::string> read_option_value(const Node& value, Variables& variables) {
  if (!value.is_scalar() || value.is_null() || value.text.find('\0') != std::string::npos ||
      is_option_itself(value) ||
      find_swallowed_option(value) < (value.stray_line > 0 ? value.stray_line : SIZE_MAX)) {
    return std::nullopt;
  }
  // A plain fraction keeps its value, if not its spelling.
  if (is_respelled_number(value) &&
      !(contains(value.text, ".") && consists_of(value.text, "0123456789."))) {
    return std::nullopt;
  }
  Variables::Filled filled = variables.fill(without_stray_line(value));
  return filled.withheld ? std::nullopt : std::optional(std::move(filled.text));
}

std::string read_transform_value(const Node& value, bool is_sql, Variables& variables) {
  if (value.is_null()) return "null";
  std::string text = is_sql ? std::string(flink_text(value)) : without_stray_line(value);
  text.resize(std::min(text.size(), find_option_in_sql(value)));
  std::erase(text, '\0');  // jsonb cannot hold one
  return variables.fill(text).text;
}

namespace {

// Whether the character may stand for itself on one line. Those outside the Basic Multilingual
// Plane may not, because SnakeYAML 1.x can split a surrogate pair at the end of its buffer.
bool is_printable(char32_t c) {
  return (c >= ' ' && c <= '~') || (c > 0xA0 && c < 0xFDD0 && c != 0x2028 && c != 0x2029) ||
         (c > 0xFEFF && c <= 0xFFFD);
}

bool is_printable(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    poll_interrupt();
    if (!is_printable(next_char(text, at))) return false;
  }
  return true;
}

// Whether Jackson could read this plain scalar as null, a boolean or a number.
bool is_typed_scalar(std::string_view plain) {
  return means_null(plain) || is_listed(plain, kTrue) || is_listed(plain, kFalse) ||
         is_number(plain);
}

bool can_be_plain(std::string_view text) {
  constexpr std::string_view kIndicators = "-?:,[]{}#&*!|>'\"%@`= ";
  return !is_typed_scalar(text) && !contains(kIndicators, text.front()) && text != "<<" &&
         !text.ends_with(' ') && !text.ends_with(':') && !contains(text, ": ") &&
         !contains(text, " #") && !find_lookalike(text, 0);
}

std::string double_quoted(std::string_view text) {
  std::string result = "\"";
  for (std::size_t at = 0; at < text.size();) {
    poll_interrupt();
    const char32_t c = next_char(text, at);
    if (c == '"' || c == '\\') result += '\\';
    if (c == '\n') {
      result += "\\n";
    } else if (is_printable(c)) {
      append_char(result, c);
    } else {
      const auto code = static_cast<unsigned>(c);
      result += c > 0xFFFF ? fmt::format("\\U{:08X}", code) : fmt::format("\\u{:04X}", code);
    }
  }
  return result + '"';
}

}  // namespace

std::string spell(std::string_view text, Quoting least, bool in_brackets) {
  if (least == Quoting::kDouble || !is_printable(text)) return double_quoted(text);
  const bool ends_early =
      in_brackets && mask_variables(text).find_first_of(",[]{}?:") != std::string::npos;
  if (least == Quoting::kNone && can_be_plain(text) && !ends_early) return std::string(text);
  return fmt::format("'{}'", replace_all(text, "'", "''"));
}

}  // namespace route_router::yaml
