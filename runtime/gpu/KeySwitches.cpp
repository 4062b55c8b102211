// The steps that are digits times the rows of a key.
#include "runtime/gpu/Steps.h"

namespace lutc::gpu {

static Address sumOfRows(Recorder &recorder, Kernel kernel, const KeyShape &key, Address in) {
  Address sum = recorder.combine({key.rows.columns + 1}, {});
  recorder.addRows(kernel, key, sum, in);
  return sum;
}

/// In coefficient 0 of `part`: the body that goes with the digits of that sum.
static Sum centredBody(size_t part, Address body, const KeyShape &key, Address sum) {
  return {termAt(part, body, 1), termAt(part, sum + key.rows.columns, 1)};
}

Address keySwitch(Recorder &recorder, const GpuKeySwitchKey &key, Address in, Address out) {
  const RowsShape &rows = key.rows.rows;
  Sum total{termAt(key.to.rank, in + key.from.dimension(), 1)};
  for (int slice = 0; slice < key.to.degree; ++slice) {
    Address sum = sumOfRows(recorder, key.kernel, key.rows, in + size_t(slice) * rows.inputWords);
    total.push_back(mirrored(sum, rows.columns, {.position = slice}));
    total.push_back(termAt(key.to.rank, sum + rows.columns, 1));
  }
  return recorder.combine(lweExtent(key.to), total, out);
}

Address packBaseAware(Recorder &recorder, const GpuPackingKey &key,
                      std::span<const Address> entries, int boxes, Address out) {
  const SecretParameters &secret = key.secret;
  size_t width = secret.degree / boxes;
  Sum masks, bodies;
  for (size_t j = 0; j < entries.size(); ++j) {
    Address sum = sumOfRows(recorder, Kernel::AddRows64, key.baseAware, entries[j]);
    masks = std::move(masks) + turned({termOf(sum, glweWords(secret))}, j * width);
    Sum body = centredBody(secret.rank, entries[j] + secret.dimension(), key.baseAware, sum);
    bodies = std::move(bodies) + turned(body, j * width);
  }
  Extent extent = glweExtent(secret);
  return recorder.combine(extent, masks + spread(recorder, extent, bodies, width), out);
}

std::vector<Address> switchPrivately(Recorder &recorder, const GpuGgswKey &key, Address level) {
  std::vector<Address> rows;
  rows.reserve(key.maskRows.size());
  for (const KeyShape &masks : key.maskRows)
    rows.push_back(sumOfRows(recorder, Kernel::AddRows64, masks, level));
  Address body = recorder.combine(
      {1}, centredBody(0, level + key.secret.dimension(), key.maskRows[0], rows[0]));
  for (size_t part = 0; part < rows.size(); ++part)
    recorder.addRows(Kernel::AddRows64, key.bodyRows[part], rows[part], body);
  return rows;
}

} // namespace lutc::gpu
