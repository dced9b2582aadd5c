#include "audit/checks/file_structure.h"

#include <algorithm>
#include <string>
#include <utility>

#include "audit/checks/file_findings.h"
#include "base/interrupt.h"
#include "base/nearest_name.h"
#include "base/text.h"
#include "base/yaml/tree.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/stated_version.h"

namespace route_router::checks {
namespace {

using pipeline::Document;
using pipeline::FileNote;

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
                         const std::string& name, std::optional<int> line,
                         std::vector<Finding>& findings) {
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
  if (is_refused) finding.details.add("sqlstate", Value::of(sqlstate(ErrorKind::kInvalidValue)));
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
  findings.push_back(std::move(finding));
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
  if (note.earlier_line) finding.details.add("first_line", Value::of(note.earlier_line));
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
  Finding finding = ignored(
      {}, note.line,
      fmt::format("the comment at line {} names Flink CDC {}, but not in the form that is read",
                  note.line.value_or(1), named),
      fmt::format("Write {} on a line of its own.", quote(pipeline::version_comment(named))));
  finding.details = about_key(pipeline::kVersionKey);
  return finding;
}

Finding unread_document(const FileNote& note) {
  Finding finding = ignored({}, note.line,
                            fmt::format("part of the pipeline is in a further YAML document, at "
                                        "line {}, and Flink CDC reads only the first",
                                        note.line.value_or(1)),
                            R"(Remove the "---" above it, or give each job its own file.)");
  finding.details = about_key("---");
  return finding;
}

std::optional<Finding> judge_note(const FileNote& note, const Document& document,
                                  const Version& version) {
  switch (note.kind) {
    case FileNote::Kind::kRepeatedKey:
      return repeated_key(note);
    case FileNote::Kind::kEmptyBlock:
      return empty_block(note, version.parser);
    case FileNote::Kind::kUnreadDocument:
      return unread_document(note);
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

// A block that is only misplaced or misspelt has an error of its own.
void check_completeness(const Document& document, const Version::Parser& parser,
                        std::vector<Finding>& findings) {
  const auto is_explained = [&](std::string_view block) {
    return std::ranges::any_of(findings, [&](const Finding& finding) {
      return finding.severity == Severity::kError &&
             (finding.place.key == block || (!finding.fix.empty() && finding.fix[0].text == block));
    });
  };
  if (is_whole_file(document)) {
    if (!parser.needs_pipeline_block || has_block(document, "pipeline") ||
        is_explained("pipeline")) {
      return;
    }
    findings.push_back(refused("pipeline_structure", {.block = "pipeline"}, std::nullopt,
                               R"(this version fails without a "pipeline" block)",
                               R"(Add one with an option, such as "parallelism: 1".)"));
    return;
  }
  if (!document.keeps_all || (!document.source && !document.sink)) return;
  const bool lacks_source = !document.source || !document.source->keys.contains("hostname");
  const char* block = lacks_source ? "source" : "sink";
  if (is_explained(block) || is_explained("hostname")) return;
  const auto& connector = lacks_source ? document.source : document.sink;
  findings.push_back({.severity = Severity::kInfo,
                      .code = "incomplete_pipeline",
                      .line = connector ? connector->line : std::nullopt,
                      .message = std::string("the file is a fragment: ") +
                                 (!connector     ? std::string("it has no ") + block
                                  : lacks_source ? "its source has no hostname"
                                                 : "its sink has no options"),
                      .hint = "Audit the whole file to have its required options checked too.",
                      .details = about_key(block),
                      .place = {.block = block, .blames_key = true}});
}

}  // namespace

void check_file_structure(const Document& document, const Version& version,
                          std::vector<Finding>& findings) {
  const Version::Parser& parser = version.parser;
  for (const pipeline::StructureFault& fault : document.faults) {
    poll_interrupt();
    Finding& finding = findings.emplace_back(finding_of("pipeline_structure", fault.error));
    finding.line = fault.line;
    finding.place = place_at(fault.path, true);
    if (fault.path.key.empty() && pipeline::means_route(fault.path.block) &&
        fault.path.block != "route" && !document.has_route_block) {
      suggest_name(finding, "route");
      finding.hint = fault.error.hint;
    }
  }
  for (const auto& [name, given] : document.unknown_blocks) {
    poll_interrupt();
    check_unknown_block(document, parser, name, given.line, findings);
  }
  for (const FileNote& note : document.notes) {
    poll_interrupt();
    // In a fragment, an empty block stands for what was left out.
    if (note.kind == FileNote::Kind::kEmptyBlock && !is_whole_file(document)) continue;
    std::optional<Finding> finding = judge_note(note, document, version);
    if (!finding) continue;
    // A value that was edited by hand may have lost the rule.
    if (finding->rule >= document.rules.size()) finding->rule.reset();
    findings.push_back(std::move(*finding));
  }
  check_completeness(document, parser, findings);
}

}  // namespace route_router::checks
