#include "cli/alerts/notice.hpp"

#include <map>
#include <tuple>

#include "core/json.hpp"

namespace kw::alerts {
namespace {

constexpr size_t max_group_size = 100;

bool says_the_same(const Value& one, const Value& other) {
  return one["severity"] == other["severity"] && one["actor"]["name"] == other["actor"]["name"];
}

}  // namespace

std::vector<Notice> notices_of(const std::vector<store::JournalEntry>& history, const Receiver& receiver) {
  std::vector<Notice> notices;
  Value announced;  // what the receiver believes to stand
  for (auto entry = history.begin(); entry != history.end(); ++entry) {
    const Value violation = parse_json(entry->record);
    const bool stands =
        entry->action == "raise" && receiver.wants(violation["rule"].as_string(), violation["cluster"].as_string(),
                                                   parse_severity(violation["severity"].as_string()));
    if (stands && says_the_same(announced, violation)) continue;
    if (!stands && !announced.is_null()) {
      notices.push_back({entry->number, entry->recorded, false, true, std::exchange(announced, {})});
    }
    if (!stands) continue;
    const bool held = violation["provisional"].as_bool();
    const Time due = entry->recorded + (held ? receiver.hold : 0);
    if (held && std::next(entry) != history.end() && std::next(entry)->recorded < due) continue;
    notices.push_back({entry->number, due, held, false, announced = violation});
  }
  return notices;
}

std::vector<Group> group(const std::vector<Notice>& notices) {
  std::map<std::tuple<bool, std::string_view, std::string_view>, std::vector<const Notice*>> alike;
  for (const Notice& notice : notices) {
    alike[{notice.resolved, notice.violation["cluster"].as_string(), notice.violation["rule"].as_string()}].push_back(
        &notice);
  }
  std::vector<Group> groups;
  for (const auto& [key, members] : alike) {
    for (size_t i = 0; i < members.size(); ++i) {
      if (i % max_group_size == 0) groups.push_back({.resolved = members[i]->resolved});
      groups.back().violations.push_back(members[i]->violation);
    }
  }
  return groups;
}

}  // namespace kw::alerts
