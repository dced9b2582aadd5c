#include "base/yaml/variables.h"

#include <algorithm>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/keys.h"
#include "base/limits.h"
#include "base/text.h"

namespace route_router::yaml {
namespace {

struct Brackets {
  std::string_view open, close;
};
constexpr Brackets kTyped = {"${", "}"};
constexpr Brackets kMasked = {"$\uFDD0", "\uFDD1"};

// The name of the variable that the text starts with; empty if there is none.
std::string_view leading_variable(std::string_view text, Brackets brackets) {
  if (!text.starts_with(brackets.open)) return {};
  text.remove_prefix(brackets.open.size());
  const auto end = std::find_if_not(text.begin(), text.end(), is_key_char);
  const std::size_t length = end - text.begin();
  return text.substr(length).starts_with(brackets.close) ? text.substr(0, length) : "";
}

// Copies the text, calling replace(result, name) in place of each variable.
template <typename Replace>
std::string replace_variables(std::string_view text, Brackets brackets, Replace replace) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(brackets.open)) != std::string_view::npos;) {
    poll_interrupt();
    const std::string_view name = leading_variable(text.substr(at), brackets);
    if (name.empty()) {
      result.append(text.substr(0, at + 1));
      text.remove_prefix(at + 1);
      continue;
    }
    result.append(text.substr(0, at));
    replace(result, name);
    text.remove_prefix(at + brackets.open.size() + name.size() + brackets.close.size());
  }
  return result.append(text);
}

void append_variable(std::string& text, std::string_view name, Brackets brackets) {
  text.append(brackets.open).append(name).append(brackets.close);
}

}  // namespace

std::string mask_variables(std::string_view text) {
  return replace_variables(text, kTyped, [](std::string& result, std::string_view name) {
    append_variable(result, name, kMasked);
  });
}

std::string replace_masked(std::string_view masked,
                           const std::function<void(std::string&, std::string_view)>& replace) {
  return replace_variables(masked, kMasked, replace);
}

Variables::Variables(const Value& values, const Node& pipeline) {
  constexpr const char* kHint = R"(Give an object of texts, such as {"DB": "shop"}.)";
  if (!values.is_object() && !values.is_null()) {
    throw Error(ErrorKind::kInvalidValue, "variables are not a JSON object", kHint);
  }
  for (std::size_t i = 0; i < values.keys.size(); ++i) {
    poll_interrupt();
    if (values.items[i].is_null()) continue;
    if (!values.items[i].is_scalar()) {
      throw Error(ErrorKind::kInvalidValue,
                  fmt::format("variable {} is not text", quote(values.keys[i])), kHint);
    }
    values_[values.keys[i]] = values.items[i].text;
  }
  if (!values_.empty()) find_secrets(pipeline);
}

// A variable of any name is a credential if it is the whole value of a password option.
void Variables::find_secrets(const Node& node) {
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    poll_interrupt();
    const Node& item = node.items[i];
    find_secrets(item);
    const std::string_view name = leading_variable(item.text, kMasked);
    if (node.is_mapping() && i % 2 == 1 && !name.empty() &&
        item.text.size() == kMasked.open.size() + name.size() + kMasked.close.size() &&
        names_secret(node.items[i - 1].text)) {
      secrets_.emplace(name);
    }
  }
}

Variables::Filled Variables::fill(std::string_view masked) {
  const auto check_size = [this](const std::string& text) {
    if (bytes_ + text.size() <= kMaxDocumentBytes) return;
    throw Error(ErrorKind::kLimit,
                fmt::format("rules are larger than {} MB with their variables filled in",
                            kMaxDocumentBytes >> 20));
  };
  Filled filled;
  filled.text = replace_variables(masked, kMasked, [&](std::string& result, std::string_view name) {
    const auto value = values_.find(name);
    if (value == values_.end()) {
      append_variable(result, name, kTyped);
    } else if (secrets_.contains(name) || names_secret(name)) {
      filled.withheld = name;
      append_variable(result, name, kTyped);
    } else {
      result.append(value->second);
    }
    check_size(result);
  });
  check_size(filled.text);
  bytes_ += filled.text.size();
  return filled;
}

}  // namespace route_router::yaml
