#include <absl/strings/numbers.h>

#include <map>

#include "api/query/answers.hpp"
#include "api/query/event_candidate.hpp"
#include "api/query/event_search.hpp"
#include "api/query/filters.hpp"

namespace kw::api {
namespace {

// Matches wait here while a block that is still to come may hold a newer one.
constexpr size_t max_waiting_bytes = 64 << 20;

// A list no longer than this is found by parsing single events, not whole blocks.
constexpr size_t max_picked_events = 2000;

using Order = std::pair<Time, Seq>;

// Sorts the matches of blocks that overlap in time. Where there is no room it lets go of the oldest, and of all that
// are older still: a further pass over the archive finds those.
class WaitingRoom {
 public:
  explicit WaitingRoom(size_t capacity) : capacity_(capacity) {}

  void add(Seq seq, const Event& event) {
    if (Order(event.time, seq) <= dropped_) return;
    waiting_.try_emplace({event.time, seq},
                         FoundEvent{seq, event.time, event.caller->cluster, std::string(event.text)});
    bytes_ += event.text.size();
    while (waiting_.size() > capacity_ || (bytes_ > max_waiting_bytes && waiting_.size() > 1)) {
      dropped_ = waiting_.begin()->first;
      take(waiting_.begin());
    }
  }

  // The newest match, if it is later than `time`.
  std::optional<FoundEvent> take_later_than(Time time) {
    if (waiting_.empty() || waiting_.rbegin()->first.first <= time) return std::nullopt;
    return take(std::prev(waiting_.end()));
  }

  bool has_dropped() const { return dropped_.first > earliest_time; }
  bool wants(Time time) const { return time >= dropped_.first; }

 private:
  FoundEvent take(std::map<Order, FoundEvent>::iterator place) {
    bytes_ -= place->second.text.size();
    return std::move(waiting_.extract(place).mapped());
  }

  size_t capacity_;
  size_t bytes_ = 0;
  std::map<Order, FoundEvent> waiting_;
  Order dropped_{earliest_time, 0};
};

class EventLister {
 public:
  EventLister(Session& session, const Parameters& parameters, const Emit& emit)
      : session_(session),
        listing_(parameters, event_fields(), emit),
        needs_(listing_.mentions()),
        search_(session, parse_filter(session, parameters), parameters.text("auditID")),
        candidate_(session, needs_) {
    const auto& cursor = listing_.window().older_than;
    if (cursor && absl::SimpleAtoi(cursor->key, &older_than_.second)) older_than_.first = cursor->time;
  }

  Value list() {
    if (listing_.counts() || listing_.window().after) {
      list_as_stored();
    } else {
      while (list_newest_first()) continue;
    }
    return listing_.finish().with("latest", std::to_string(session_.reader().archive().last_seq()));
  }

 private:
  struct Match {
    Seq seq = 0;
    const Event* event = nullptr;
    std::string group;
  };
  using Take = std::function<bool(Time block_end, const std::vector<Match>&)>;

  bool passes_expressions(EventCandidate& candidate, Match& match, const EventFields* fields = nullptr) const {
    candidate.turn_to(match.seq, *match.event, fields);
    if (!listing_.accepts(candidate)) return false;
    if (listing_.counts()) match.group = listing_.group_of(candidate);
    return true;
  }

  // All that needs no index is done on the scan's threads.
  void scan(const store::BlockQuery& blocks, const Take& take) {
    const Order bound = older_than_;
    session_.reader().archive().scan(blocks, [&](store::Block& stored) {
      EventCandidate candidate(session_, needs_);
      std::vector<Match> matches;
      Time block_end = earliest_time;
      const auto block = store::parse_block(stored, [&](Seq seq, const Event& event, const EventFields& fields) {
        Match match{seq, &event};
        block_end = std::max(block_end, event.time);
        const bool in_window = match.seq > blocks.after && Order(event.time, match.seq) < bound;
        if (in_window && search_.may_match(match.seq, event) &&
            (needs_.index || passes_expressions(candidate, match, &fields))) {
          matches.push_back(std::move(match));
        }
      });
      return [this, &take, block, block_end, matches = std::move(matches)]() mutable {
        std::vector<Match> confirmed;
        for (Match& match : matches) {
          if (search_.matches(match.seq, *match.event) && (!needs_.index || passes_expressions(candidate_, match))) {
            confirmed.push_back(std::move(match));
          }
        }
        return take(block_end, confirmed);
      };
    });
  }

  bool add(const FoundEvent& found) {
    return listing_.add({{found.time, std::to_string(found.seq)}, found.seq}, [&] {
      return listing_.is_summary() ? Item{event_summary(session_, found)} : Item{.text = with_type_fields(found.text)};
    });
  }

  void list_as_stored() {
    store::BlockQuery blocks = search_.blocks();
    blocks.after = listing_.window().after.value_or(0);
    scan(blocks, [&](Time, const std::vector<Match>& matches) {
      return std::ranges::all_of(matches, [&](const Match& match) {
        const Event& event = *match.event;
        if (!listing_.counts()) return add({match.seq, event.time, event.caller->cluster, std::string(event.text)});
        listing_.count(match.group);
        return true;
      });
    });
  }

  // Parses a block's events one at a time, newest first, for as long as the room wants them.
  void pick(store::Block& block, WaitingRoom& room) {
    std::vector<Order> candidates;
    for (size_t i = 0; i < block.size(); ++i) {
      const Order order(block.entry(i).time, block.first_seq() + static_cast<Seq>(i));
      if (order < older_than_ && search_.covers(order.first) && search_.may_be_by_actor(block, i)) {
        candidates.push_back(order);
      }
    }
    std::ranges::sort(candidates, std::greater());
    EventBatch batch;
    for (const auto& [time, seq] : candidates) {
      if (!room.wants(time)) return;
      const size_t index = seq - block.first_seq();
      const std::string text = block.text(index);
      batch.events.clear();
      const EventFields& fields = parser_.add_stored(text, block.cluster(index), batch);
      Match match{seq, &batch.events.front()};
      if (search_.may_match(seq, *match.event) && search_.matches(seq, *match.event) &&
          passes_expressions(candidate_, match, &fields)) {
        room.add(seq, *match.event);
      }
    }
  }

  // One pass over the archive. Returns whether another is needed.
  bool list_newest_first() {
    store::BlockQuery blocks = search_.blocks();
    blocks.until = std::min(blocks.until, older_than_.first);
    blocks.order = store::BlockQuery::Order::newest_first;
    WaitingRoom room(listing_.room());
    bool wanted = true;
    const auto release = [&](Time time) {
      for (std::optional<FoundEvent> found; wanted && (found = room.take_later_than(time));) {
        older_than_ = {found->time, found->seq};
        wanted = add(*found);
      }
      return wanted;
    };
    const auto goes_on_to = [&](Time block_end) { return release(block_end) && room.wants(block_end); };
    if (search_.names_actors() || (listing_.room() <= max_picked_events && listing_.mentions().empty())) {
      store::Archive& archive = session_.reader().archive();
      archive.cache_one_block();
      archive.for_each_block(blocks, [&](const store::BlockInfo& block) {
        if (!goes_on_to(block.last_time)) return false;
        pick(*archive.block_of(block.first_seq), room);
        return true;
      });
    } else {
      scan(blocks, [&](Time block_end, const std::vector<Match>& matches) {
        if (!goes_on_to(block_end)) return false;
        for (auto match = matches.rbegin(); match != matches.rend(); ++match) room.add(match->seq, *match->event);
        return true;
      });
    }
    return release(earliest_time) && room.has_dropped();
  }

  Session& session_;
  Listing listing_;
  EventNeeds needs_;
  EventSearch search_;
  EventParser parser_;
  EventCandidate candidate_;
  Order older_than_{latest_time, 0};
};

}  // namespace

Value list_events(Session& session, const Parameters& parameters, const Emit& emit) {
  return EventLister(session, parameters, emit).list();
}

}  // namespace kw::api
