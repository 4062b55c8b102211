// A loadable module with the FFTW back end, so that the compiler itself never links FFTW.
#include "runtime/ring/Ring.h"

// The module has its own copy of the ring library, and so its own list of back ends.
extern "C" void lutc_fftw_factory(lutc::RingFactory *factory) {
  lutc_register_fftw();
  *factory = [](int degree, int rank) {
    return lutc::makeRing(lutc::RingBackend::Fftw, {rank, degree});
  };
}
