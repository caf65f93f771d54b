#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>

#include "ingest/stream/filter.hpp"
#include "ingest/stream/source.hpp"

namespace kw::ingest {
namespace {

class GzipFilter final : public Filter {
 public:
  size_t convert(std::string_view& input, bool last, std::span<char> out) override {
    size_t written = 0;
    while (written == 0 && !damaged_) {
      if (!in_member_ && !start_member(input, last)) return 0;
      state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
      state_.avail_in = input.size();
      state_.next_out = reinterpret_cast<uint8_t*>(out.data());
      state_.avail_out = out.size();
      damaged_ = isal_inflate(&state_) < 0;
      written = out.size() - state_.avail_out;
      input.remove_prefix(input.size() - state_.avail_in);
      in_member_ = state_.block_state != ISAL_BLOCK_FINISH;
      if (written == 0 && in_member_ && !damaged_) {
        if (last) throw InputError("the gzip data is cut short");
        return 0;
      }
    }
    if (written == 0) throw InputError("the gzip data is damaged");
    return written;
  }

 private:
  // Reads the header here, and only once it is whole: ISA-L 2.30 misreads one that arrives in parts.
  bool start_member(std::string_view& input, bool last) {
    input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
    if (input.empty()) return false;
    isal_inflate_init(&state_);
    state_.next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(input.data()));
    state_.avail_in = input.size();
    isal_gzip_header header{};
    const int result = isal_read_gzip_header(&state_, &header);
    if (result == ISAL_END_INPUT && !last) return false;
    if (result != ISAL_DECOMP_OK)
      throw InputError("the gzip data is {}", result == ISAL_END_INPUT ? "cut short" : "damaged");
    input.remove_prefix(input.size() - state_.avail_in);
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    return true;
  }

  inflate_state state_;
  bool in_member_ = false;
  bool damaged_ = false;
};

class ZstdFilter final : public Filter {
 public:
  size_t convert(std::string_view& input, bool last, std::span<char> out) override {
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    while (to.pos == 0 && (in_frame_ || !input.empty())) {
      ZSTD_inBuffer from{input.data(), input.size(), 0};
      const size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
      if (ZSTD_isError(result) != 0) throw InputError("cannot read the zstd data: {}", ZSTD_getErrorName(result));
      input.remove_prefix(from.pos);
      in_frame_ = result != 0;
      if (input.empty()) break;
    }
    if (to.pos == 0 && in_frame_ && last) throw InputError("the zstd data is cut short");
    return to.pos;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool in_frame_ = false;
};

}  // namespace

std::unique_ptr<Filter> gzip_filter() { return std::make_unique<GzipFilter>(); }
std::unique_ptr<Filter> zstd_filter() { return std::make_unique<ZstdFilter>(); }

}  // namespace kw::ingest
