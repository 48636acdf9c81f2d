// What a runtime call costs on the emulator, beside the least that its way of working could cost.
#include <chrono>
#include <cstdio>
#include <cstring>
#include <sys/socket.h>
#include <unistd.h>
#include <vector>

__global__ void nothing() {}

template <class Work> static double microseconds_each(int rounds, Work work) {
  double best = 1e30;
  for (int attempt = 0; attempt < 5; attempt++) {
    auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; round++) work();
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    best = fmin(best, time.count() / rounds);
  }
  return best;
}

static double round_trip_microseconds() {
  int ends[2];
  char byte = 0;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) exit(EXIT_FAILURE);
  if (fork() == 0) {
    close(ends[0]);
    while (recv(ends[1], &byte, 1, 0) == 1) send(ends[1], &byte, 1, 0);
    _exit(EXIT_SUCCESS);
  }
  double time =
      microseconds_each(2000, [&] { send(ends[0], &byte, 1, 0), recv(ends[0], &byte, 1, 0); });
  close(ends[0]);
  return time;
}

static void show(const char *what, double time, const char *yardstick, double least) {
  printf("%-24s %9.1f us, %5.2f x %s\n", what, time, time / least, yardstick);
}

int main() {
  const size_t bytes = 32 << 20;
  std::vector<char> from(bytes, 1), to(bytes);
  char *device;
  cudaMalloc(&device, bytes);
  auto upload = [&](size_t count) {
    cudaMemcpy(device, from.data(), count, cudaMemcpyHostToDevice);
  };
  const char *trip = "a round trip between processes";
  double least = round_trip_microseconds();
  show("cudaDeviceSynchronize", microseconds_each(2000, cudaDeviceSynchronize), trip, least);
  show("empty launch", microseconds_each(2000, [] { nothing<<<1, 32>>>(); }), trip, least);
  show("cudaMemcpy of 4 bytes", microseconds_each(2000, [&] { upload(4); }), trip, least);
  least = microseconds_each(2, [&] { memcpy(to.data(), from.data(), bytes); });
  show("cudaMemcpy of 32 MiB", microseconds_each(2, [&] { upload(bytes); }), "memcpy", least);
  cudaFree(device);
  return to[bytes - 1] != 1;
}
