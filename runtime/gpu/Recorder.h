// Collects tasks in the order of their meaning, and sorts them into as few launches as their
// dependences allow.
#pragma once

#include "runtime/kernels/Kernels.h"

#include <functional>
#include <map>
#include <span>
#include <variant>
#include <vector>

namespace lutc::gpu {

/// The host's side of moving some words of each row. Threads call it side by side.
struct Transfer {
  using Mover = std::function<void(std::span<Word> staged, size_t row)>;

  size_t offset, words;
  Mover move;
};

/// Tasks for one launch.
struct Step {
  Kernel kernel;
  const KeyShape *key;
  /// In `Recording::tasks`.
  size_t offset;
  uint32_t taskCount = 0;
  /// Of a task that combines.
  uint32_t mostWords = 0;
  /// Whether it should run side by side with the step before.
  bool isBeside = false;
};

/// Its three lists run in this order.
struct Segment {
  std::vector<Transfer> uploads;
  std::vector<Step> steps;
  std::vector<Transfer> downloads;
};

/// Work for any number of rows.
struct Recording {
  std::vector<Segment> segments;
  std::vector<std::byte> tasks;
  std::vector<Term> terms;
  std::vector<Word> constants;
  /// What each row takes in its two spaces.
  size_t rowWords = 0, stagedWords = 0;
};

using Sum = std::vector<Term>;

/// The words of a ciphertext, and the degree of its polynomials.
struct Extent {
  size_t words;
  int degreeLog = 0;
};

/// A task waits for those that write the temporaries it reads, and for nothing else. So memory that
/// is not temporary must not be written between the same two fences as any other use of it.
class Recorder {
public:
  /// Memory of each row that lasts until it is released, which must follow a flush.
  Address reserve(size_t words);
  void release(Address address, size_t words);
  Address constant(std::span<const Word> words);
  /// It lasts until the next flush, and has memory only from its first use to its last.
  Address temporary(size_t words);

  // Each of these returns `out`, or without one a new temporary.

  Address upload(size_t words, Transfer::Mover fill, Address out = {});
  Address combine(Extent extent, const Sum &sum, Address out = {}, Scaling scaling = {},
                  Address factor = {});
  Address multiply(const KeyShape &key, Address matrix, const Sum &source, const Sum &base);

  void prepareRow(const KeyShape &key, Address matrix, size_t row, Address in);
  /// These two change a temporary in place.
  void addRows(Kernel kernel, const KeyShape &key, Address sum, Address in);
  void turn(Kernel kernel, const KeyShape &key, const StartTask &started);
  void start(const KeyShape &key, const StartTask &task);
  void download(Address from, size_t words, Transfer::Mover drain);

  /// Later tasks wait for all earlier ones.
  void fence() { floor = waveCount; }
  /// Whether there is enough for a segment, so that more would only take memory.
  bool isFull() const;
  /// Ends a segment. It is a fence too.
  void flush();

  size_t segmentCount() const { return recording.segments.size(); }
  Recording finish() &&;

private:
  using Task = std::variant<CombineTask, ProductTask, MapTask, StartTask, TurnTask>;

  /// The tasks of one wave do not depend on each other.
  struct Waiting {
    unsigned wave;
    Kernel kernel;
    const KeyShape *key;
    Task task;
  };

  struct Temporary {
    size_t words;
    unsigned firstWave = -1, lastWave = 0;
    /// The first wave that may read it.
    unsigned ready = 0;
    Address place;
  };

  Temporary *temporaryAt(Address address);
  TermRange addTerms(const Sum &sum);
  Address stage(size_t words);
  /// The task also reads the terms that have been added since the last one.
  void add(Kernel kernel, const KeyShape *key, const Task &task,
           std::initializer_list<Address> reads, std::initializer_list<Address> writes);
  void placeTemporaries();
  void resolve(Address &address);
  void writeSteps();

  Recording recording;
  /// Released memory, by its size.
  std::multimap<size_t, Address> spare;

  Segment segment;
  std::vector<Waiting> waiting;
  std::vector<Temporary> temporaries;
  size_t temporaryWords = 0, stagedWords = 0;
  /// Positions in `recording.terms`.
  size_t segmentTerms = 0, taskTerms = 0;
  unsigned floor = 0, waveCount = 0;
};

inline Term termOf(Address in, size_t words, Word weight = 1) {
  return {in, uint32_t(words), weight};
}

/// Times X^exponent and a weight.
Sum turned(Sum sum, size_t exponent, Word weight = 1);
Sum operator+(Sum a, const Sum &b);
inline Sum operator-(Sum a, const Sum &b) { return std::move(a) + turned(b, 0, -1); }

} // namespace lutc::gpu
