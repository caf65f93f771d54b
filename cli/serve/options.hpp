#pragma once

#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "ingest/kafka_consumer.hpp"

// The flags of `serve` and `forward`, and the configuration sections `serve` and `kafka` that stand in for them.
namespace kw::cli {

std::vector<Option> serve_options();
std::vector<Option> forward_options();

// `given`, completed from the configuration and with defaults. It has every option of both commands. Throws Error.
Arguments with_settings(const Arguments& given);

// These take the result of `with_settings`, and throw Error. Brokers and topic are empty where none was given.
ingest::KafkaSettings kafka_settings(const Arguments& arguments);
ingest::KafkaShare kafka_share(const Arguments& arguments);

}  // namespace kw::cli
