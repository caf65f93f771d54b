#include "analyzers/rules/schema.hpp"

#include <deque>

#include "core/asset.hpp"
#include "core/json.hpp"
#include "core/pointer.hpp"
#include "core/text.hpp"

namespace kw::assets {
std::vector<Asset> rule_schemas();
}

namespace kw::rules {
namespace {

// How far below a misplaced key its proper place is looked for.
constexpr int max_hint_depth = 3;

// {type: {field: its type, "[]" and that of its items, or "" if nothing below it has fixed keys}}
const Value& types() {
  static const Value all = parse_json(assets::rule_schemas().front().content);
  return all;
}

const Value& fields_of(std::string_view type) { return types()[type.substr(type.starts_with("[]") ? 2 : 0)]; }

// The shallowest place below a value with these fields that takes `key`, such as "spec.containers[]", or "".
std::string place_below(const Value& fields, std::string_view key) {
  struct Place {
    const Value* fields;
    std::string path;
    int depth;
  };
  for (std::deque<Place> queue = {{&fields, "", 0}}; !queue.empty(); queue.pop_front()) {
    const Place& place = queue.front();
    if (place.fields->find(key) != nullptr) return place.path;
    if (place.depth == max_hint_depth) continue;
    for (const Member& field : place.fields->members()) {
      const std::string_view type = field.value.as_string();
      if (type.empty()) continue;
      const std::string step = field.key + (type.starts_with("[]") ? "[]" : "");
      queue.push_back({&fields_of(type), place.path.empty() ? step : place.path + "." + step, place.depth + 1});
    }
  }
  return "";
}

class Walk {
 public:
  std::vector<UnknownField> found;

  void visit(const Value& value, std::string_view type, const std::string& path) {
    for (size_t i = 0; i < value.items().size(); ++i)
      visit(value.items()[i], type, child_pointer(path, std::to_string(i)));
    const Value& fields = fields_of(type);
    ancestors_.push_back({&fields, path});
    for (const Member& member : value.members()) {
      const Value* field = fields.find(member.key);
      if (field == nullptr) {
        found.push_back({{child_pointer(path, member.key), member.value}, member.key, hint(member.key)});
      } else if (!field->as_string().empty()) {
        visit(member.value, field->as_string(), child_pointer(path, member.key));
      }
    }
    ancestors_.pop_back();
  }

 private:
  struct Ancestor {
    const Value* fields;
    std::string path;
  };

  std::string hint(const std::string& key) const {
    const Value& fields = *ancestors_.back().fields;
    const std::string below = place_below(fields, key);
    if (!below.empty() && !below.contains('.')) return "it belongs under " + below;
    for (auto ancestor = ancestors_.rbegin(); ancestor != ancestors_.rend(); ++ancestor) {
      if (ancestor->fields->find(key) != nullptr) return "it belongs higher up, in " + ancestor->path;
    }
    std::vector<std::string_view> names;
    for (const Member& field : fields.members()) names.emplace_back(field.key);
    const std::string nearest(nearest_spelling(key, names));
    if (!nearest.empty()) return "did you mean '" + nearest + "'?";
    if (!below.empty()) return "it belongs under " + below;
    const std::string elsewhere = place_below(*ancestors_.front().fields, key);
    return elsewhere.empty() ? "" : "it belongs under the template's " + elsewhere;
  }

  std::vector<Ancestor> ancestors_;
};

}  // namespace

bool has_schema(std::string_view type) { return types().find(type) != nullptr; }

std::vector<UnknownField> unknown_fields(const Field& within, std::string_view type) {
  Walk walk;
  walk.visit(within.value, type, within.path);
  return std::move(walk.found);
}

}  // namespace kw::rules
