#include "cli/config.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/yaml.hpp"

namespace kw::cli {

Value load_config(const std::string& path) {
  const std::vector<Value> documents = parse_yaml(read_file(path), path);
  if (documents.empty()) return {};
  if (documents.size() > 1) throw Error("{}: expected one YAML document, found {}", path, documents.size());
  require_known_keys(documents[0],
                     {"apiVersion", "kind", "identities", "rules", "serve", "kafka", "alerts", "retention"}, path);
  return documents[0];
}

}  // namespace kw::cli
