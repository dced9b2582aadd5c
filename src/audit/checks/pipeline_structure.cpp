// A pipeline file as a whole: blocks that are unknown, empty, repeated or missing, what Flink CDC's
// YAML library refuses, and how the lists of transforms, functions and models are written.
#include <initializer_list>

#include "audit/checks/support.h"
#include "base/yaml/tree.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/stated_version.h"

namespace route_router::checks {
namespace {

using pipeline::FileNote;
using pipeline::Item;
using pipeline::ItemList;
using pipeline::Shape;

constexpr OtherName kOtherBlockNames[] = {
    {"transformation", "transform"},
    {"transformations", "transform"},
    {"target", "sink"},
    {"destination", "sink"},
    {"sinks", "sink"},
};

Place place_at(const Place& path, bool blames_key) {
  return {path.block, path.item, path.key, blames_key};
}

bool has_empty_block(const Document& document, std::string_view name) {
  return std::ranges::any_of(document.notes, [&](const FileNote& note) {
    return note.kind == FileNote::Kind::kEmptyBlock && note.path.block == name;
  });
}

bool has_block(const Document& document, std::string_view name) {
  return has_empty_block(document, name) || (name == "source" && document.source) ||
         (name == "sink" && document.sink) || (name == "pipeline" && document.setting_keys) ||
         (name == "transform" && document.written_transforms) || name == "route";
}

void check_unknown_block(const Document& document, const Version::Parser& parser,
                         const std::string& name, std::optional<int> line, const Report& report) {
  const auto meant = nearest_name(name, pipeline::kBlockKeys, kOtherBlockNames);
  const bool is_rename = meant && !has_block(document, *meant);
  // A version that ignores the key still stops if that leaves it without a block that it needs.
  const bool is_needed =
      is_rename && (meant != "transform" && (meant != "pipeline" || parser.needs_pipeline_block));
  const bool is_refused =
      parser.is_strict || is_needed || (name == "type" && (!document.source || !document.sink));
  Finding finding = refused_or_ignored(
      is_refused, "pipeline_structure", {.block = name, .blames_key = true}, line,
      (is_refused ? "unknown top-level block " : "this version ignores the top-level block ") +
          quote(name),
      where_it_belongs(name, ""));
  if (is_refused) finding.with("sqlstate", sqlstate(ErrorKind::kInvalidValue));
  if (name == pipeline::kVersionKey) {
    finding.hint = fmt::format("A version is stated in a comment, as in {}.",
                               quote(pipeline::version_comment("3.5")));
  } else if (is_rename) {
    suggest_name(finding, *meant);
  } else if (finding.hint.empty() && meant) {
    finding.hint = fmt::format("Move what it holds into {}.", quote(*meant));
  } else if (finding.hint.empty()) {
    finding.hint =
        "Indent it under its block, or remove it: Flink CDC 3.6 and later refuse any block but "
        "source, sink, route, transform and pipeline.";
  }
  report(finding);
}

Finding repeated_key(const FileNote& note) {
  const Place& path = note.path;
  const bool is_block = path.key.empty();
  Finding finding = ignored(
      place_at(path, true), note.line,
      fmt::format("{} is given twice{}, and Flink CDC drops the first{}",
                  quote(is_block ? path.block : path.key),
                  is_block ? "" : " under " + quote(path.block),
                  note.earlier_line ? ", at line " + std::to_string(*note.earlier_line) : ""),
      path.key == "source-table" ? "Start each rule with a dash."
      : is_block                 ? "Join the two blocks into one, or remove the first."
                                 : "Join the two values into one, or remove the first.");
  finding.code = "duplicate_key";
  if (path.block == "route") finding.rule = path.item;
  if (note.earlier_line) finding.with("first_line", note.earlier_line);
  return finding;
}

std::optional<Finding> empty_block(const FileNote& note, const Version::Parser& parser) {
  const std::string& name = note.path.block;
  if (name == "pipeline" ? parser.takes_empty_pipeline : !parser.is_strict) return std::nullopt;
  const bool is_needed = name == "pipeline" && parser.needs_pipeline_block;
  Finding finding = refused("pipeline_structure", place_at(note.path, true), note.line,
                            fmt::format("this version refuses an empty {} block", quote(name)),
                            is_needed ? R"(Give it an option, such as "parallelism: 1".)"
                                      : "Remove the line, or fill the block.");
  if (!is_needed) finding.fix = {{finding.place, Edit::Kind::kRemove}};
  return finding;
}

// Such a comment does no harm where the audit is for its version anyway.
std::optional<Finding> near_version(const FileNote& note, const Document& document,
                                    const Version& version) {
  const std::string& named = note.path.key;
  if (document.version || !pipeline::is_known_version(named) || &find_version(named) == &version) {
    return std::nullopt;
  }
  return ignored(
             {}, note.line,
             fmt::format(
                 "the comment at line {} names Flink CDC {}, but not in the form that is read",
                 note.line.value_or(1), named),
             fmt::format("Write {} on a line of its own.", quote(pipeline::version_comment(named))))
      .with("key", pipeline::kVersionKey);
}

std::optional<Finding> judge_note(const FileNote& note, const Document& document,
                                  const Version& version) {
  switch (note.kind) {
    case FileNote::Kind::kRepeatedKey:
      return repeated_key(note);
    case FileNote::Kind::kEmptyBlock:
      return empty_block(note, version.parser);
    case FileNote::Kind::kUnreadDocument:
      return ignored({}, note.line,
                     fmt::format("part of the pipeline is in a further YAML document, at "
                                 "line {}, and Flink CDC reads only the first",
                                 note.line.value_or(1)),
                     R"(Remove the "---" above it, or give each job its own file.)")
          .with("key", "---");
    case FileNote::Kind::kNearVersion:
      return near_version(note, document, version);
    case FileNote::Kind::kTooLong:
      return refused("pipeline_structure", {}, note.line,
                     fmt::format("Flink CDC refuses a file of more than {} characters",
                                 yaml::kSnakeYamlMaxChars),
                     "Let one pattern cover a family of tables, or split the job.");
    case FileNote::Kind::kEscapedSlash:
      return refused("pipeline_structure", place_at(note.path, false), note.line,
                     R"(Flink CDC refuses the escape \/ inside double quotes)",
                     "Write the slash without a backslash.");
    case FileNote::Kind::kAlias:
      break;
  }
  return ignored(place_at(note.path, false), note.line,
                 quote(note.path.key) + " is a YAML alias, which Flink CDC reads as its own name",
                 "Write the value out, in single quotes if it starts with *.");
}

// `explained` has the keys that are only misplaced or misspelt, which have an error of their own.
void check_completeness(const Document& document, const Version::Parser& parser,
                        const std::set<std::string>& explained, const Report& report) {
  if (is_whole_file(document)) {
    if (!parser.needs_pipeline_block || has_block(document, "pipeline") ||
        explained.contains("pipeline")) {
      return;
    }
    return report(refused("pipeline_structure", {.block = "pipeline"}, std::nullopt,
                          R"(this version fails without a "pipeline" block)",
                          R"(Add one with an option, such as "parallelism: 1".)"));
  }
  if (!document.source && !document.sink) return;
  // A connector that has a type and no keys does not say what the file held.
  const auto hides_keys = [](const std::optional<Connector>& given) {
    return given && given->keys.empty() && !given->type.empty();
  };
  if (hides_keys(document.source) || hides_keys(document.sink)) return;
  const bool lacks_source = !document.source || !document.source->keys.contains("hostname");
  const char* block = lacks_source ? "source" : "sink";
  if (explained.contains(block) || explained.contains("hostname")) return;
  const auto& connector = lacks_source ? document.source : document.sink;
  const std::string lack = !connector     ? fmt::format("it has no {}", block)
                           : lacks_source ? "its source has no hostname"
                                          : "its sink has no options";
  report({.severity = Severity::kInfo,
          .code = "incomplete_pipeline",
          .line = connector ? connector->line : std::nullopt,
          .message = "the file is a fragment: " + lack,
          .hint = "Audit the whole file to have its required options checked too.",
          .details = about_key(block),
          .place = {.block = block, .blames_key = true}});
}

void check_blocks(const Document& document, const Version& version, const Report& report) {
  const Version::Parser& parser = version.parser;
  for (const pipeline::StructureFault& fault : document.faults) {
    poll_interrupt();
    Finding finding = finding_of("pipeline_structure", fault.error);
    finding.line = fault.line;
    finding.place = place_at(fault.path, true);
    if (fault.path.key.empty() && pipeline::means_route(fault.path.block) &&
        fault.path.block != "route" && !document.has_route_block) {
      suggest_name(finding, "route");
      finding.hint = fault.error.hint;
    }
    report(finding);
  }
  for (const auto& [name, given] : document.unknown_blocks) {
    poll_interrupt();
    check_unknown_block(document, parser, name, given.line, report);
  }
  for (const FileNote& note : document.notes) {
    poll_interrupt();
    // In a fragment, an empty block stands for what was left out.
    if (note.kind == FileNote::Kind::kEmptyBlock && !is_whole_file(document)) continue;
    std::optional<Finding> finding = judge_note(note, document, version);
    if (!finding) continue;
    // A value that was edited by hand may have lost the rule.
    if (finding->rule >= document.rules.size()) finding->rule.reset();
    report(*finding);
  }
}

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

// Checks how transforms, functions and models are written: their shapes and their keys.
class ItemChecker {
 public:
  ItemChecker(const Version& version, const Report& report)
      : version_(version), parser_(version.parser), report_(report) {}

  void check_transforms(const ItemList& list) {
    list_ = {.block = "transform"};
    if (!parser_.reads_transforms) {
      return report_(ignored({.block = "transform", .blames_key = true}, list.line,
                             "this version ignores transforms", needs_release("3.1")));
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
      report_(refused_or_ignored(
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
        report_(
            refused(code_, list_, item.line ? item.line : list.line,
                    subject_ + (item.shape == Shape::kEmpty ? " is empty" : " is not a mapping"),
                    R"(Give it "key: value" pairs, or remove its dash.)"));
      }
    }
  }

  void refuse(const Item& item, const std::string& fault, std::string hint) {
    report_(refused(code_, list_, item.line, subject_ + " " + fault, std::move(hint)));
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
          is_refused ? fmt::format("{} has the unknown key {}", subject_, quote(key))
                     : fmt::format("this version ignores the key {} of {}", quote(key), subject_),
          newer != known.end() ? needs_release(newer->since) : where_it_belongs(key, list_.block));
      if (meant) {
        suggest_name(finding, *meant);
        if (!list_.item) finding.fix.clear();
        std::erase(absent, *meant);
      } else if (finding.hint.empty()) {
        finding.hint = "Remove it: Flink CDC 3.6 and later refuse it.";
      }
      report_(finding);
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
      report_(finding);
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
    report_(
        refused(code_, place_of("table-options", false), item.line,
                fmt::format(R"("table-options" of {} is not a list of key=value pairs)", subject_),
                has_delimiter
                    ? R"(Write "a=1,b=2". If a value holds a comma, set "table-options.delimiter".)"
                    : R"(Write "a=1,b=2". Before 3.6 a value can hold neither a comma nor "=".)"));
  }

  const Version& version_;
  const Version::Parser& parser_;
  const Report& report_;

  // The item that is being checked.
  Place list_;
  Code code_ = "pipeline_structure";
  std::string subject_;
};

}  // namespace

void check_file(const Document& document, const Version& version, const Report& report) {
  std::set<std::string> explained;
  const Report note_and_report = [&](const Finding& finding) {
    if (finding.severity == Severity::kError) {
      explained.insert(finding.place.key);
      if (!finding.fix.empty()) explained.insert(finding.fix.front().text);
    }
    report(finding);
  };
  check_connector_options(document, version, note_and_report);
  check_blocks(document, version, note_and_report);
  check_completeness(document, version.parser, explained, report);

  ItemChecker checker(version, report);
  if (document.written_transforms) checker.check_transforms(*document.written_transforms);
  // On a version without functions or models, the check of the options reports the key.
  const auto is_read = [&](std::string_view key) {
    return connectors::pipeline_options().find(key, version) != nullptr;
  };
  if (document.functions && is_read(pipeline::kFunctionsKey) &&
      (document.functions->shape != Shape::kEmpty || version.parser.is_strict)) {
    checker.check_functions(*document.functions);
  }
  if (document.models && is_read(pipeline::kModelsKey)) checker.check_models(*document.models);
}

}  // namespace route_router::checks
