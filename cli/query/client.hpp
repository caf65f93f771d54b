#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "api/http_client.hpp"
#include "api/query/queries.hpp"
#include "cli/command.hpp"

namespace kw::cli {

// The options for a query's parameters but those that are `hidden`, and for reaching a server.
std::vector<Option> query_options(std::string_view query, const std::vector<std::string_view>& hidden = {});

// Those of the query's parameters that were given as options.
api::Pairs query_parameters(std::string_view query, const Arguments& arguments);

// The database, identities and rules of --db, --config and --rules, without a time limit.
api::Backend local_backend(const Arguments& arguments);

// Asks the query layer: on the database of --db, or with --server through a running `serve`.
class Client {
 public:
  explicit Client(const Arguments& arguments);

  // Emits the items of a list, through as many pages as its limit takes, and returns its metadata.
  // For any other query, returns its answer.
  Value ask(std::string_view query, const api::Pairs& parameters, const api::Emit& emit = {}) const;

 private:
  Value fetch(const api::Query& query, const api::Pairs& parameters) const;
  Value fetch_pages(const api::Query& query, api::Pairs parameters, const api::Emit& emit) const;

  api::Backend backend_;
  std::optional<api::Endpoint> server_;
};

// Gives a parameter one value, in place of any that it had.
void set_parameter(api::Pairs& parameters, const std::string& name, std::string value);

}  // namespace kw::cli
