#include "audit/checks/item_lists.h"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <span>
#include <string>
#include <utility>

#include "audit/checks/file_findings.h"
#include "base/interrupt.h"
#include "base/nearest_name.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/keys.h"

namespace route_router::checks {
namespace {

using pipeline::Item;
using pipeline::ItemList;
using pipeline::Shape;

constexpr OtherName kOtherItemKeys[] = {
    {"where", "filter"},
    {"condition", "filter"},
    {"select", "projection"},
    {"columns", "projection"},
    {"table", "source-table"},
    {"source", "source-table"},
    {"class", "classpath"},
    {"class-name", "classpath"},
    {"converter", "converter-after-transform"},
};

// Whether SchemaMetadataTransform can cut the text into pairs. Before there was a delimiter, a
// value could neither be empty nor hold "=".
bool are_table_options(std::string_view text, const std::optional<std::string>& delimiter) {
  const auto without_tail = [](std::string_view piece, char c) {
    return piece.substr(0, piece.find_last_not_of(c) + 1);
  };
  const std::string lines = replace_all(text, delimiter.value_or(","), "\1");
  if (without_tail(lines, '\1').empty()) return true;
  return std::ranges::all_of(split(without_tail(lines, '\1'), '\1'), [&](std::string_view pair) {
    poll_interrupt();
    return delimiter ? contains(pair, "=") : std::ranges::count(without_tail(pair, '='), '=') == 1;
  });
}

bool is_model_name(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && !name.starts_with("__") &&
         std::ranges::all_of(name, [](char c) { return is_ascii_alnum(c) || c == '_'; });
}

class ItemChecker {
 public:
  ItemChecker(const Version& version, std::vector<Finding>& findings)
      : version_(version), parser_(version.parser), findings_(findings) {}

  void check_transforms(const ItemList& list) {
    list_ = {.block = "transform"};
    if (!parser_.reads_transforms) {
      findings_.push_back(ignored({.block = "transform", .blames_key = true}, list.line,
                                  "this version ignores transforms", needs_release("3.1")));
      return;
    }
    for_each_item(list, "transform", "invalid_transform", [&](const Item& item) {
      // The document has a fault for a route that stands here.
      if (item.keys.contains("sink-table")) return;
      check_keys(item, kTransformKeys, {"source-table"});
      check_transform_values(item);
    });
  }

  void check_functions(const ItemList& list) {
    list_ = {.block = "pipeline", .key = std::string(pipeline::kFunctionsKey)};
    for_each_item(list, "function", "pipeline_structure", [&](const Item& item) {
      const auto has = [&](std::string_view key) { return item.keys.contains(key); };
      if (!parser_.has_python_and_models || !has("python-code")) {
        check_keys(item, kFunctionKeys, {"name", "classpath"});
        if (parser_.has_python_and_models && (has("python-executable") || has("python-files"))) {
          refuse(item, R"(has Python's settings, but no "python-code")", "Remove them.");
        }
        return;
      }
      check_keys(item, kFunctionKeys, {"name"});
      if (has("classpath") || has("options")) {
        refuse(item, R"(has "classpath" or "options" beside "python-code")", "Keep one kind.");
      }
      const auto files = item.keys.find("python-files");
      if (files != item.keys.end() && files->second.shape != Shape::kList &&
          files->second.shape != Shape::kEmpty) {
        refuse(item, R"(has "python-files" that are no list)", "Put them in [ ].");
      }
    });
  }

  void check_models(ItemList list) {
    list_ = {.block = "pipeline", .key = std::string(pipeline::kModelsKey)};
    if (list.shape == Shape::kMapping && parser_.takes_single_model) list.shape = Shape::kList;
    std::set<std::string> names;
    for_each_item(list, "model", "pipeline_structure", [&](const Item& item) {
      const bool by_class = item.keys.contains("model-name") && item.keys.contains("class-name");
      const bool by_type = item.keys.contains("name") && item.keys.contains("type");
      if (!parser_.has_python_and_models) {
        if (!by_class) refuse(item, R"(lacks "model-name" or "class-name")", "Give both.");
      } else if (by_class ? item.keys.contains("name") || item.keys.contains("type") : !by_type) {
        refuse(item, "is not named in one way",
               R"(Give "name" and "type", or else "model-name" and "class-name".)");
      } else if (const auto name = item.values.find(by_class ? "model-name" : "name");
                 name != item.values.end() && !connectors::is_unfilled(name->second) &&
                 (!is_model_name(name->second) || !names.insert(name->second).second)) {
        refuse(item, "has a name that is taken, or is no identifier",
               R"(Use letters, digits and "_", and start with neither a digit nor "__".)");
      }
    });
  }

 private:
  template <typename Check>
  void for_each_item(const ItemList& list, const std::string& noun, Code code, Check check) {
    if (list.shape != Shape::kList) {
      // A lenient parser loops over the block's children, and text has none.
      const bool has_children = !list.items.empty() && !list.items.front().keys.empty();
      findings_.push_back(refused_or_ignored(
          parser_.is_strict || has_children || noun == "model", "pipeline_structure", list_,
          list.line, quote(list_.key.empty() ? list_.block : list_.key) + " is not a list",
          fmt::format("Start each {} with a dash, and put a space after each colon.", noun)));
      return;
    }
    code_ = code;
    for (std::size_t index = 0; index < list.items.size(); ++index) {
      poll_interrupt();
      const Item& item = list.items[index];
      subject_ = fmt::format("{} {}", noun, index + 1);
      if (list_.key.empty()) list_.item = index;
      if (item.shape == Shape::kMapping) {
        check(item);
      } else {
        refuse(item, item.shape == Shape::kEmpty ? "is empty" : "is not a mapping",
               R"(Give it "key: value" pairs, or remove its dash.)");
        if (!item.line) findings_.back().line = list.line;
      }
    }
  }

  void refuse(const Item& item, const std::string& fault, std::string hint) {
    findings_.push_back(refused(code_, list_, item.line, subject_ + " " + fault, std::move(hint)));
  }

  // A Place reaches into a transform, but not into a function.
  Place place_of(std::string_view key, bool blames_key) const {
    return list_.item ? Place{list_.block, list_.item, std::string(key), blames_key} : list_;
  }

  bool reads(std::span<const KnownName> known, std::string_view key) const {
    const auto row = std::ranges::find(known, key, &KnownName::name);
    return row != known.end() && row->since <= version_.release;
  }

  void check_keys(const Item& item, std::span<const KnownName> known,
                  std::initializer_list<std::string_view> required) {
    std::vector<std::string_view> absent;
    for (const KnownName& key : known) {
      if (reads(known, key.name) && !item.keys.contains(key.name)) absent.push_back(key.name);
    }
    for (const auto& [key, given] : item.keys) {
      poll_interrupt();
      if (reads(known, key)) continue;
      const auto newer = std::ranges::find(known, key, &KnownName::name);
      const std::optional<std::string_view> meant =
          newer == known.end() ? nearest_name(key, absent, kOtherItemKeys) : std::nullopt;
      const bool is_refused = parser_.is_strict || (meant && is_one_of(*meant, required));
      Finding finding = refused_or_ignored(
          is_refused, code_, place_of(key, true), given.line ? given.line : item.line,
          is_refused ? subject_ + " has the unknown key " + quote(key)
                     : fmt::format("this version ignores the key {} of {}", quote(key), subject_),
          newer != known.end() ? needs_release(newer->since) : where_it_belongs(key, list_.block));
      if (meant) {
        suggest_name(finding, *meant);
        if (!list_.item) finding.fix.clear();
        std::erase(absent, *meant);
      } else if (finding.hint.empty()) {
        finding.hint = "Remove it: Flink CDC 3.6 and later refuse it.";
      }
      findings_.push_back(std::move(finding));
    }
    for (std::string_view key : required) {
      if (is_one_of(key, absent)) refuse(item, "lacks " + quote(key), "Add it.");
    }
  }

  void check_transform_values(const Item& item) {
    for (const auto& [key, given] : item.keys) {
      poll_interrupt();
      if (given.shape == Shape::kText || !reads(kTransformKeys, key) || key == "description") {
        continue;
      }
      const bool is_empty = given.shape == Shape::kEmpty;
      // The text "null" is a valid name of a partition key and a valid delimiter, if not a useful
      // one. An empty text is as good as no key, but it is no pattern.
      const bool is_refused = is_empty ? key != "partition-keys" && key != "table-options.delimiter"
                                       : key == "source-table";
      Finding finding = refused_or_ignored(
          is_refused, code_, place_of(key, is_empty), given.line ? given.line : item.line,
          fmt::format("{} of {}{}", quote(key), subject_,
                      is_empty ? R"( is empty, which Flink CDC reads as the text "null")"
                               : " is not text, so Flink CDC reads it as empty"),
          is_empty ? "Give it a value, or remove the key." : "Write one text, with commas.");
      if (const auto listed = item.lists.find(key); listed != item.lists.end()) {
        suggest_text(finding, listed->second);
      }
      findings_.push_back(std::move(finding));
    }
    check_table_options(item);
  }

  void check_table_options(const Item& item) {
    const auto options = item.values.find("table-options");
    if (options == item.values.end()) return;
    const bool has_delimiter = reads(kTransformKeys, "table-options.delimiter");
    if (are_table_options(options->second,
                          has_delimiter ? std::optional(item.delimiter()) : std::nullopt)) {
      return;
    }
    findings_.push_back(
        refused(code_, place_of("table-options", false), item.line,
                fmt::format(R"("table-options" of {} is not a list of key=value pairs)", subject_),
                has_delimiter
                    ? R"(Write "a=1,b=2". If a value holds a comma, set "table-options.delimiter".)"
                    : R"(Write "a=1,b=2". Before 3.6 a value can hold neither a comma nor "=".)"));
  }

  const Version& version_;
  const Version::Parser& parser_;
  std::vector<Finding>& findings_;

  // The item at hand.
  Place list_;
  Code code_ = "pipeline_structure";
  std::string subject_;
};

}  // namespace

void check_item_lists(const pipeline::Document& document, const Version& version,
                      std::vector<Finding>& findings) {
  ItemChecker checker(version, findings);
  if (document.written_transforms) checker.check_transforms(*document.written_transforms);
  // On a version without functions or models, the check of the options reports the key.
  const auto is_read = [&](std::string_view key) {
    return document.keeps_all && connectors::pipeline_options().find(key, version) != nullptr;
  };
  if (document.functions && is_read(pipeline::kFunctionsKey) &&
      (document.functions->shape != Shape::kEmpty || version.parser.is_strict)) {
    checker.check_functions(*document.functions);
  }
  if (document.models && is_read(pipeline::kModelsKey)) checker.check_models(*document.models);
}

}  // namespace route_router::checks
