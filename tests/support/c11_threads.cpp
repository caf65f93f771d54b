// Linked into ThreadSanitizer builds only. librdkafka uses C11 threads, which glibc implements without calling the
// pthread functions that the sanitizer intercepts: it would crash in the first such thread, and miss every lock.
// glibc gives the C11 types the layout of the pthread ones.
#include <pthread.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>
#include <memory>

namespace {

int c11_status(int error) {
  if (error == ETIMEDOUT) return thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

struct Start {
  thrd_start_t function;
  void* argument;
};

void* run(void* owned_start) {
  const std::unique_ptr<Start> start(static_cast<Start*>(owned_start));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a thread's result travels as a pointer.
  return reinterpret_cast<void*>(static_cast<intptr_t>(start->function(start->argument)));
}

}  // namespace

int thrd_create(thrd_t* thread, thrd_start_t function, void* argument) {
  return c11_status(pthread_create(thread, nullptr, run, new Start{function, argument}));
}

int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = pthread_join(thread, &returned);
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<intptr_t>(returned));
  return c11_status(error);
}

// mtx_init and cnd_init need no replacement: the sanitizer learns of a lock at its first use.
int mtx_lock(mtx_t* mutex) { return c11_status(pthread_mutex_lock(posix(mutex))); }
int mtx_unlock(mtx_t* mutex) { return c11_status(pthread_mutex_unlock(posix(mutex))); }
void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(posix(mutex)); }

int cnd_wait(cnd_t* condition, mtx_t* mutex) { return c11_status(pthread_cond_wait(posix(condition), posix(mutex))); }

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return c11_status(pthread_cond_timedwait(posix(condition), posix(mutex), deadline));
}

void call_once(once_flag* flag, void (*function)()) { pthread_once(reinterpret_cast<pthread_once_t*>(flag), function); }
