// Each call records one step, with its operands as constants, and runs that.
#include "runtime/gpu/Runner.h"
#include "runtime/gpu/Steps.h"

namespace lutc::gpu {
namespace {

class GpuPrimitives final : public Primitives {
public:
  explicit GpuPrimitives(const GpuKeys &keys) : keys(keys) {}

  void keySwitch(size_t key, std::span<const KeySwitchJob> jobs) override {
    for (const KeySwitchJob &job : jobs)
      fetch(job.out, gpu::keySwitch(recorder, keys.keySwitches[key], recorder.constant(job.in)));
    run();
  }

  void blindRotate(size_t key, std::span<const RotationJob> jobs) override {
    std::vector<Rotation> rotations;
    for (const RotationJob &job : jobs)
      rotations.push_back({recorder.constant(job.selector),
                           recorder.constant(job.boxes.empty() ? job.encryptedTable : job.boxes),
                           uint32_t(job.boxes.size()), uint32_t(job.stride)});
    for (size_t i = 0; Address turned : gpu::blindRotate(recorder, keys.rotations[key], rotations))
      fetch(jobs[i++].out, turned);
    run();
  }

  void pack(size_t key, GlweRef out, std::span<const LweView> entries, int boxes) override {
    fetch(out, gpu::pack(recorder, keys.packings[key], send(entries), boxes));
    run();
  }

  size_t ggswBytes(size_t key) const override {
    return matrixWords(keys.ggsws[key].bits) * sizeof(Word);
  }

  void readGgsw(size_t key, std::byte *out, const EncryptedValue &value, size_t bit) override {
    const GpuGgswKey &own = keys.ggsws[key];
    std::vector<Word> rows(own.bits.ring.rows() * glweWords(own.secret));
    readGgswRows(rows, value, bit, own.secret);
    Address matrix = recorder.temporary(matrixWords(own.bits));
    prepareGgsw(recorder, own, recorder.constant(rows), matrix);
    fetch({reinterpret_cast<Word *>(out), matrixWords(own.bits)}, matrix);
    run();
  }

  void makeGgsw(size_t key, std::byte *out, std::span<const LweView> levels) override {
    const GpuGgswKey &own = keys.ggsws[key];
    Address matrix = recorder.temporary(matrixWords(own.bits));
    gpu::makeGgsw(recorder, own, send(levels), matrix);
    fetch({reinterpret_cast<Word *>(out), matrixWords(own.bits)}, matrix);
    run();
  }

  void runDiagram(size_t key, GlweRef out, const DiagramJob &job) override {
    const GpuGgswKey &own = keys.ggsws[key];
    auto leaf = [&](size_t index) {
      return termOf(recorder.constant(job.leaf(index, out)), out.size());
    };
    Diagram diagram{job.diagram, {}, job.distances, leaf, job.serial};
    for (auto [matrix, isSet] : job.bits)
      diagram.bits.push_back({matrix ? recorder.constant({reinterpret_cast<const Word *>(matrix),
                                                          matrixWords(own.bits)})
                                     : recorder.constant(std::array{Word(isSet)}),
                              !matrix});
    fetch(out, gpu::runDiagram(recorder, own, diagram));
    run();
  }

  void tensorProduct(size_t key, GlweRef out, std::span<const LweView> left,
                     std::span<const LweView> right, int bits) override {
    fetch(out, gpu::tensorProduct(recorder, keys.ggsws[key], send(left), send(right), bits));
    run();
  }

private:
  std::vector<Address> send(std::span<const LweView> ciphertexts) {
    std::vector<Address> addresses;
    for (LweView each : ciphertexts)
      addresses.push_back(recorder.constant(each));
    return addresses;
  }

  void fetch(std::span<Word> out, Address from) {
    recorder.download(from, out.size(), [out](std::span<Word> words, size_t) {
      std::ranges::copy(words, out.begin());
    });
  }

  void run() { runner.runOnce(std::exchange(recorder, {}).finish()); }

  const GpuKeys &keys;
  Recorder recorder;
  Runner runner;
};

} // namespace

std::unique_ptr<Primitives> GpuKeys::makePrimitives() const {
  return std::make_unique<GpuPrimitives>(*this);
}

} // namespace lutc::gpu
