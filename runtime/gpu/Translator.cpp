#include "runtime/gpu/Translator.h"

#include "runtime/core/KeySwitch.h"
#include "runtime/gpu/Steps.h"

#include <unordered_map>

namespace lutc::gpu {
namespace {

class Translator {
public:
  Translator(const lutc_entry &entry, const GpuKeys &keys, const ResultLayout &layout,
             const HostRows &host)
      : entry(entry), keys(keys), layout(layout), host(host), groups(layout.groups.size()),
        isClosed(layout.groups.size()) {
    for (const GpuGgswKey &key : keys.ggsws)
      bits.cellWords = std::max(bits.cellWords, matrixWords(key.bits));
  }

  Translation run() && {
    readPublicSlots();
    forEachBatch(entry, [&](abi::Batch batch) {
      size_t before = result.rotations;
      batch.forEachStage([&](const abi::Stage &stage) { addStage(stage); });
      result.rotatingBatches += result.rotations > before;
      endBatch();
    });
    for (size_t group = 0; group < groups.size(); ++group)
      close(group);
    endBatch();
    result.recording = std::move(recorder).finish();
    return std::move(result);
  }

private:
  /// A cell gets its memory when it is first named.
  struct Pool {
    size_t cellWords = 0;
    std::unordered_map<uint32_t, Address> cells;
  };

  /// What a stage of sums has last written to an operand.
  struct Version {
    Address address;
    size_t words;
  };

  const SecretParameters &secret(size_t index) const { return keys.parameters.secrets[index]; }

  Address cell(Pool &pool, uint32_t index) {
    auto [found, isNew] = pool.cells.try_emplace(index);
    return isNew ? found->second = recorder.reserve(pool.cellWords) : found->second;
  }

  /// Where an operand or an output lies between stages.
  Address home(uint32_t index) {
    if (index >= layout.digits)
      return cell(slots, index);
    size_t number = groupOf(layout.groups, index);
    const ResultGroup &group = layout.groups[number];
    if (groups[number].space() == Space::None)
      groups[number] = recorder.reserve(layout.wordsOf(group));
    return groups[number] + (index - group.first) * layout.placeOf(group).digitWords();
  }

  Address lwe(uint32_t index) {
    auto found = versions.find(index);
    return found == versions.end() ? home(index) : found->second.address;
  }

  std::vector<Address> lwes(abi::Words operands) {
    std::vector<Address> addresses(operands.size());
    std::ranges::transform(operands, addresses.begin(), [&](uint32_t each) { return lwe(each); });
    return addresses;
  }

  /// The program's lists do not move, so each is kept once, under its start.
  Address constant(const void *start, const std::function<std::vector<Word>()> &words) {
    auto [found, isNew] = constants.try_emplace(start);
    return isNew ? found->second = recorder.constant(words()) : found->second;
  }

  /// Sums may overwrite what others still read, so until here each has had a temporary.
  void flush() {
    recorder.fence();
    for (const auto &[index, version] : std::exchange(versions, {}))
      recorder.combine({version.words}, {termOf(version.address, version.words)}, home(index));
    recorder.flush();
    for (size_t group : std::exchange(closing, {}))
      recorder.release(groups[group], layout.wordsOf(layout.groups[group]));
  }

  void flushIfFull() {
    if (recorder.isFull())
      flush();
  }

  void endBatch() {
    flush();
    result.ends.push_back(recorder.segmentCount());
  }

  void readPublicSlots() {
    if (entry.public_slot_count == 0)
      return;
    publicSlots = recorder.reserve(entry.public_slot_count);
    auto fill = [&host = host](std::span<Word> out, size_t row) {
      std::ranges::copy(host.inputs[row].publicSlots, out.begin());
    };
    recorder.upload(entry.public_slot_count, fill, publicSlots);
  }

  void readInput(abi::InputJob job, const SecretParameters &under) {
    auto fill = [&host = host, &under, parameter = job.parameter,
                 index = job.index](std::span<Word> out, size_t row) {
      thread_local std::vector<Torus> spare;
      spare.resize(glweWords(under));
      readLwe(out, host.inputs[row].parameters[parameter], index, under, spare);
    };
    recorder.upload(lweWords(under), fill, home(job.output));
  }

  void readInputBit(abi::InputJob job, const GpuGgswKey &key) {
    auto fill = [&host = host, &key, parameter = job.parameter,
                 index = job.index](std::span<Word> out, size_t row) {
      readGgswRows(out, host.inputs[row].parameters[parameter], index, key.secret);
    };
    prepareGgsw(recorder, key, recorder.upload(key.bits.ring.rows() * glweWords(key.secret), fill),
                cell(bits, job.output));
  }

  Address saltedInput(const abi::Terms &terms, const KeySwitchParameters &key) {
    const SecretParameters &from = secret(key.from);
    std::span<const Torus> signs = KeySwitchSalt::signs(from);
    Address all = constant(&from, [&] { return std::vector(signs.begin(), signs.end()); });
    KeySwitchSalt salt(keySwitchCount++, key.gadget);
    return addUp(terms, from, {termOf(all + salt.first, lweWords(from), salt.weight)});
  }

  Address addUp(const abi::Terms &terms, const SecretParameters &under, Sum sum = {}) {
    for (size_t i = 0; i < terms.weights.size(); ++i)
      sum.push_back(termOf(lwe(terms.operands[i]), lweWords(under), terms.weights[i]));
    if (terms.constant != 0)
      sum.push_back(inBody(one, terms.constant, under));
    return recorder.combine({lweWords(under)}, sum);
  }

  static Term inBody(Address word, Word weight, const SecretParameters &under) {
    return {word, 1, weight, uint32_t(under.dimension())};
  }

  Address valueOf(abi::LinearJob &job, const SecretParameters &under) {
    Extent extent{lweWords(under)};
    if (job.kind == LUTC_LINEAR_SUM)
      return addUp({job.in}, under);
    if (job.kind == LUTC_LINEAR_HALVE)
      return recorder.combine(extent, {termOf(lwe(job.in.word()), extent.words)}, {},
                              {Scaling::Kind::RightUnsigned, /*bits=*/1});
    Address value = publicSlots + job.in.word();
    if (job.kind == LUTC_LINEAR_SCALE)
      return recorder.combine(extent, {termOf(lwe(job.in.word()), extent.words)}, {}, {}, value);
    return recorder.combine(extent, {inBody(value, job.in.list().front(), under)});
  }

  void runLinearJob(abi::LinearJob job) {
    const SecretParameters &under = secret(job.secret);
    Address value = valueOf(job, under);
    versions[job.output] = {value, lweWords(under)};
  }

  void extractAll(const abi::Extracts &extracts, Address from, const SecretParameters &ring) {
    extracts.forEach([&](uint32_t output, abi::List pairs) {
      Sum taps;
      for (size_t j = 0; j < pairs.size(); j += 2)
        taps.push_back(mirrored(from, glweWords(ring), {int64_t(pairs[j]), int64_t(pairs[j + 1])}));
      recorder.combine(lweExtent(ring), taps, home(output));
    });
  }

  void rotate(const abi::Stage &stage) {
    std::vector<Rotation> rotations;
    for (size_t i = 0; i < stage.jobCount(); ++i) {
      abi::RotateJob job{stage.job(i)};
      Address selector = cell(selectors, job.selector);
      if (!job.isClear()) {
        rotations.push_back({selector, cell(tables, job.table)});
        continue;
      }
      abi::List boxes = job.boxes();
      // A clear leaf may have the same list, so this is kept under its length, just before it.
      Address table =
          constant(boxes.data() - 1, [&] { return std::vector(boxes.begin(), boxes.end()); });
      rotations.push_back({selector, table, uint32_t(boxes.size()), job.stride});
    }
    std::vector<Address> turned = blindRotate(recorder, keys.rotations[stage.key()], rotations);
    for (size_t i = 0; i < stage.jobCount(); ++i)
      extractAll(abi::RotateJob{stage.job(i)}.extracts, turned[i],
                 secret(keys.parameters.rotations[stage.key()].to));
    result.rotations += stage.jobCount();
  }

  Term leafOf(const abi::DiagramJob &job, size_t index, const SecretParameters &ring) {
    switch (abi::DiagramJob::Leaf leaf = job.leaf(index); leaf.kind) {
    case LUTC_LEAF_CLEAR: {
      std::span<const std::byte> tops = job.topsOf(leaf);
      auto widen = [&] {
        std::vector<Word> words(tops.size());
        std::ranges::transform(tops, words.begin(), [](std::byte top) { return Word(top) << 56; });
        return words;
      };
      return termAt(ring.rank, constant(tops.data(), widen), tops.size());
    }
    case LUTC_LEAF_PUBLIC: {
      abi::List list = job.in.listAt(leaf.first);
      auto fill = [&host = host, list](std::span<Word> out, size_t row) {
        abi::fillPublicLeaf(out.data(), list, host.inputs[row].publicSlots);
      };
      return termAt(ring.rank, recorder.upload(list.size(), fill), list.size());
    }
    case LUTC_LEAF_INPUT: {
      auto fill = [&host = host, &ring, leaf](std::span<Word> out, size_t row) {
        readGlwe(out, host.inputs[row].parameters[leaf.first], leaf.second, ring);
      };
      return termOf(recorder.upload(glweWords(ring), fill), glweWords(ring));
    }
    case LUTC_LEAF_LWE:
      return mirrored(lwe(leaf.first), lweWords(ring));
    default:
      return termOf(cell(tables, leaf.first), glweWords(ring));
    }
  }

  void followDiagram(const abi::DiagramJob &job, const GpuGgswKey &key) {
    Diagram diagram{job.view(),
                    {},
                    job.distances,
                    [&](size_t index) { return leafOf(job, index, key.secret); },
                    job.serial};
    for (int32_t index : job.bits)
      diagram.bits.push_back({index < 0 ? publicSlots + ~index : cell(bits, index), index < 0});
    Address chosen = runDiagram(recorder, key, diagram);
    size_t words = glweWords(key.secret);
    if (job.kept)
      recorder.combine({words}, {termOf(chosen, words)}, cell(tables, job.kept - 1));
    extractAll(job.extracts, chosen, key.secret);
  }

  void close(size_t number) {
    if (isClosed.at(number))
      return;
    isClosed[number] = true;
    const ResultGroup &group = layout.groups[number];
    const ResultLayout::Place &place = layout.placeOf(group);
    auto store = [&host = host, &layout = layout, &group](std::span<Word> words, size_t row) {
      layout.store(host.results[row], group, words);
    };
    std::vector<Address> digits(group.count);
    for (size_t i = 0; i < group.count; ++i)
      digits[i] = home(group.first + i);
    if (place.shrinking.isPacked) {
      recorder.download(
          trace(recorder, keys.packings[place.packingKey].trace, digits, place.packedPlaces()),
          glweWords(place.secret), store);
    } else if (place.isShrunk()) {
      recorder.download(digits[0], layout.wordsOf(group), store);
    } else {
      for (size_t i = 0; i < group.count; ++i, flushIfFull())
        recorder.download(digits[i], place.digitWords(),
                          [&host = host, start = place.start + i * place.digitWords()](
                              std::span<Word> words, size_t row) {
                            std::ranges::copy(words, &host.results[row][start]);
                          });
    }
    closing.push_back(number);
    flushIfFull();
  }

  void addJob(uint32_t kind, size_t key, abi::Reader in) {
    switch (kind) {
    case LUTC_STAGE_LINEAR:
      return runLinearJob({in});
    case LUTC_STAGE_KEY_SWITCH: {
      abi::KeySwitchJob job{in};
      keySwitch(recorder, keys.keySwitches[key],
                saltedInput(job.terms, keys.parameters.keySwitches[key]),
                cell(selectors, job.selector));
      return;
    }
    case LUTC_STAGE_PACK: {
      abi::PackJob job{in};
      pack(recorder, keys.packings[key], lwes(job.entries), int(job.boxes),
           cell(tables, job.table));
      return;
    }
    case LUTC_STAGE_INPUT:
      return readInput({in}, secret(key));
    case LUTC_STAGE_INPUT_GGSW:
      return readInputBit({in}, keys.ggsws[key]);
    case LUTC_STAGE_GGSW: {
      abi::GgswJob job{in};
      return makeGgsw(recorder, keys.ggsws[key],
                      lwes(job.in.words(keys.ggsws[key].bits.ring.mask.levels)),
                      cell(bits, job.bit));
    }
    case LUTC_STAGE_DIAGRAM:
      return followDiagram({in}, keys.ggsws[key]);
    case LUTC_STAGE_PRODUCT: {
      abi::ProductJob job{in};
      const GpuGgswKey &own = keys.ggsws[key];
      return extractAll(
          job.extracts,
          tensorProduct(recorder, own, lwes(job.left), lwes(job.right), int(job.bits)), own.secret);
    }
    case LUTC_STAGE_CLOSE:
      return close(in.word());
    default:
      refuseUnknownStage();
    }
  }

  void addStage(const abi::Stage &stage) {
    bool rotates = stage.kind() == LUTC_STAGE_ROTATE;
    if (!std::exchange(isRotating, rotates) || !rotates)
      flush();
    if (rotates)
      return rotate(stage);
    for (size_t i = 0; i < stage.jobCount(); ++i, flushIfFull())
      addJob(stage.kind(), stage.key(), stage.job(i));
  }

  const lutc_entry &entry;
  const GpuKeys &keys;
  const ResultLayout &layout;
  const HostRows &host;

  Recorder recorder;
  size_t keySwitchCount = 0;
  Translation result;
  Address one = recorder.constant(std::array{Word{1}}), publicSlots;
  CellWords widths{keys.parameters};
  Pool slots{widths.slot}, selectors{widths.selector}, tables{widths.table}, bits;
  std::unordered_map<const void *, Address> constants;
  std::map<uint32_t, Version> versions;
  /// For each group of the result's digits.
  std::vector<Address> groups;
  std::vector<bool> isClosed;
  /// Groups whose memory is free after the next flush.
  std::vector<size_t> closing;
  /// Whether the last stage was one of rotations.
  bool isRotating = false;
};

} // namespace

Translation translate(const lutc_entry &entry, const GpuKeys &keys, const ResultLayout &layout,
                      const HostRows &rows) {
  return Translator(entry, keys, layout, rows).run();
}

} // namespace lutc::gpu
