#include "compiler/Calibration/Coefficients.h"

#include "runtime/model/KeySize.h"

namespace lutc {

std::vector<Coefficient> coefficientsOf(Costs &costs) {
  std::vector<Coefficient> all;
  all.reserve(sizeof(Costs) / sizeof(double));
  for (size_t i = 0; i < costs.transform.size(); ++i)
    all.push_back({"transform_" + std::to_string(minRingDegree << i), &costs.transform[i], 1e-15});
  all.insert(all.end(), {{"product", &costs.product},
                         {"limb_word", &costs.limbWord},
                         {"ntt_transform", &costs.nttTransform},
                         {"ntt_digit", &costs.nttDigit},
                         {"ntt_product", &costs.nttProduct},
                         {"ntt_word", &costs.nttWord},
                         {"unfolded_word", &costs.unfoldedWord},
                         {"permutation_word", &costs.permutationWord},
                         {"walk_fetch", &costs.walkFetch},
                         {"rotation_fetch", &costs.rotationFetch},
                         {"key_switch_byte", &costs.keySwitchByte},
                         {"key_switch_digit", &costs.keySwitchDigit},
                         {"lookup_byte", &costs.lookupByte},
                         {"seeded_byte", &costs.seededByte},
                         {"key_switch_fetch", &costs.keySwitchFetch},
                         {"packing_word", &costs.packingWord},
                         {"packing_fetch", &costs.packingFetch},
                         {"base_aware_key_word", &costs.baseAwareKeyWord},
                         {"base_aware_product", &costs.baseAwareProduct},
                         {"term_word", &costs.termWord},
                         {"tap_word", &costs.tapWord},
                         {"output_word", &costs.outputWord},
                         {"input_word", &costs.inputWord},
                         {"ggsw_word", &costs.ggswWord},
                         {"cmux_word", &costs.cmuxWord},
                         {"leaf_word", &costs.leafWord},
                         {"private_key_word", &costs.privateKeyWord},
                         {"private_product", &costs.privateProduct},
                         {"batch", &costs.batch},
                         {"cache_bytes", &costs.cacheBytes, 1, 1e15, false},
                         {"fftw_factor", &costs.fftwFactor, 1e-3, 1e3, false}});
  return all;
}

} // namespace lutc
