// A build step: pack_to_json PACK.yaml PACK.json
// Built-in packs are embedded as JSON because reading them as YAML would take longer than a small ingest.
#include <cstdio>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw kw::Error("usage: pack_to_json PACK.yaml PACK.json");
    const std::vector<kw::Value> documents = kw::parse_yaml(kw::read_file(argv[1]), argv[1]);
    if (documents.size() != 1) throw kw::Error("{}: expected one document", argv[1]);
    kw::write_private_file(argv[2], kw::to_json(documents[0]));
    return 0;
  } catch (const kw::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
