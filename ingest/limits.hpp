#pragma once

#include <cstddef>

namespace kw::ingest {

// The apiserver accepts requests of 3 MiB, and an event holds a request and its response.
// A larger event, such as a long list, is kept without its bodies.
constexpr size_t max_event_bytes = size_t{16} << 20;

// Memory goes by values more than by bytes. A request and a response cannot hold this many.
constexpr size_t max_event_values = 2'500'000;
// Redaction copies each value, so an event that may hold a secret loses its bodies sooner.
constexpr size_t max_redacted_values = 500'000;

// How much input goes into one delivery.
constexpr size_t delivery_bytes = size_t{4} << 20;

// A delivery lists this many quarantined records one by one, and counts the rest in a last entry.
constexpr size_t max_quarantined = 1000;

}  // namespace kw::ingest
