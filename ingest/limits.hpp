#pragma once

#include <cstddef>

namespace kw::ingest {

// The apiserver accepts requests of 3 MiB, and an event holds a request and its response.
// A larger event, such as a long list, is kept without its bodies.
constexpr size_t max_event_bytes = size_t{16} << 20;

// How much input goes into one delivery.
constexpr size_t delivery_bytes = size_t{4} << 20;

// A delivery lists this many quarantined records one by one, and counts the rest in a last entry.
constexpr size_t max_quarantined = 1000;

}  // namespace kw::ingest
