#include "api/report/framework.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analyzers/rules/document.hpp"
#include "api/query/parameters.hpp"
#include "api/report/facts.hpp"
#include "core/asset.hpp"

namespace kw::assets {
std::vector<Asset> topics();
std::vector<Asset> frameworks();
}  // namespace kw::assets

namespace kw::api {
namespace {

using rules::Node;
using Names = std::vector<std::string_view>;

std::string one_of(const Node& node, const Names& choices) {
  if (std::ranges::count(choices, node.text()) > 0) return node.text();
  node.fail(fmt::format("'{}' is not one of {}", node.text(), fmt::join(choices, ", ")));
}

Topic::CallerTest parse_caller_test(const std::string& text) {
  const Names attributes = {"user", "authenticated", "group", "role", "credential", "via", "borrowed"};
  const size_t colon = text.find(':');
  if (colon == std::string::npos || std::ranges::count(attributes, text.substr(0, colon)) == 0) {
    throw Error("'{}' does not start with one of {}:", text, fmt::join(attributes, ":, "));
  }
  return {text.substr(0, colon), text.substr(colon + 1)};
}

Topic parse_topic(const Node& node) {
  node.allow_keys({"id", "title", "description", "headline", "match", "callers", "limitedBy"});
  Topic topic{node.require("id").text(), node.require("title").text(), node["description"].text(),
              node["headline"].flag(false), rules::parse_match(node.require("match"))};
  for (const Node& test : node["callers"].one_or_many()) topic.callers.push_back(test.parsed(parse_caller_test));
  if (node.has("limitedBy")) topic.limited_by = one_of(node["limitedBy"], {"no-secret-reads", "no-credential-ids"});
  return topic;
}

class FrameworkParser {
 public:
  Framework parse(const Node& root) {
    root.allow_keys({"id", "title", "edition", "topics", "controls"});
    const std::vector<Node> built_in = Node::parse(assets::topics().front().content, "topics.yaml");
    for (const Node& node : built_in.front().items()) define(node);
    for (const Node& node : root["topics"].items()) used_.insert(node.value().is_map() ? define(node) : use(node));

    Framework framework{root.require("id").text(), root.require("title").text(), root["edition"].text()};
    for (const Node& node : root["controls"].items()) framework.controls.push_back(parse_control(node));
    std::ranges::copy_if(topics_, std::back_inserter(framework.topics),
                         [&](const Topic& topic) { return topic.headline || used_.contains(topic.id); });
    return framework;
  }

 private:
  std::string define(const Node& node) {
    Topic topic = parse_topic(node);
    if (std::ranges::count(topics_, topic.id, &Topic::id) > 0) node["id"].fail("this id is taken; give it another");
    return topics_.emplace_back(std::move(topic)).id;
  }

  std::string use(const Node& name) {
    Names ids;
    for (const Topic& topic : topics_) ids.emplace_back(topic.id);
    return *used_.insert(one_of(name, ids)).first;
  }

  Control parse_control(const Node& node) {
    node.allow_keys({"id", "title", "support", "note", "topics", "facts", "field"});
    Control control{.id = node.require("id").text(),
                    .title = node.require("title").text(),
                    .support = one_of(node.require("support"), {"direct", "partial", "none"}),
                    .note = node["note"].text(),
                    .field = node["field"].text()};
    for (const Node& topic : node["topics"].one_or_many()) control.topics.push_back(use(topic));
    for (const Node& fact : node["facts"].one_or_many()) control.facts.push_back(one_of(fact, fact_names()));
    return control;
  }

  std::vector<Topic> topics_;
  std::set<std::string> used_;
};

}  // namespace

Value Framework::record() const { return Value::map({{"id", id}, {"title", title}, {"edition", edition}}); }

const std::vector<Framework>& built_in_frameworks() {
  static const std::vector<Framework> all = [] {
    std::vector<Framework> parsed;
    for (const Asset& file : assets::frameworks())
      parsed.push_back(parse_framework(file.content, std::string(file.name)));
    return parsed;
  }();
  return all;
}

const Framework& framework_named(std::string_view id) {
  Names ids;
  for (const Framework& framework : built_in_frameworks()) {
    if (ids.emplace_back(framework.id) == id) return framework;
  }
  throw StatusError(not_found, "there is no framework '{}'; use one of {}", id, fmt::join(ids, ", "));
}

Framework parse_framework(std::string_view text, const std::string& source) {
  const std::vector<Node> documents = Node::parse(text, source);
  if (documents.size() != 1) throw Error("{}: expected one YAML document, found {}", source, documents.size());
  return FrameworkParser().parse(documents.front());
}

}  // namespace kw::api
