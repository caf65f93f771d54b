#include "store/compression.hpp"

#include <zstd.h>

#include <memory>

#include "store/varint.hpp"

namespace kw::store {
namespace {

constexpr int level = 1;
// Spans a whole frame, where the default of that level would forget an object's last revision.
constexpr int window_log = 22;
// JSON repeats in long runs. These find fewer and longer ones, which is both quicker and smaller.
constexpr int hash_log = 15, min_match = 7;
// Far above any block that ingest writes; it stops a damaged header from exhausting memory.
constexpr uint64_t max_frame_content = 1 << 30;

}  // namespace

std::string_view compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  // Never initialised, so only the pages that frames have used take memory.
  thread_local std::unique_ptr<char[]> frame;
  thread_local size_t capacity = 0;
  if (capacity < ZSTD_compressBound(bytes.size())) {
    capacity = 2 * ZSTD_compressBound(bytes.size());
    frame = std::make_unique_for_overwrite<char[]>(capacity);
  }
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, window_log);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, hash_log);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, min_match);
  const size_t size = ZSTD_compress2(context.get(), frame.get(), capacity, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw Error("cannot compress: {}", ZSTD_getErrorName(size));
  return {frame.get(), size};
}

size_t content_size(std::string_view frame) {
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > max_frame_content) throw DamagedBlock();
  return size;
}

std::string decompress(std::string_view frame) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  const size_t size = content_size(frame);
  std::string bytes;
  bool is_whole = false;
  bytes.resize_and_overwrite(size, [&](char* out, size_t /*capacity*/) {
    is_whole = ZSTD_decompressDCtx(context.get(), out, size, frame.data(), frame.size()) == size;
    return is_whole ? size : 0;
  });
  if (!is_whole) throw DamagedBlock();
  return bytes;
}

}  // namespace kw::store
