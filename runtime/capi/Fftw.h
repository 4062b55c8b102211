#pragma once

namespace lutc::capi {

/// Registers the `fftw` back end from its plug-in, which lies beside this library or in the folder
/// `lutc` there. Throws an `Error` if that cannot be loaded.
void loadFftwPlugin();

} // namespace lutc::capi
