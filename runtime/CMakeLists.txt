lutc_add_subdirectories()
lutc_reuse_headers(LutcHeaders
  LutcApp LutcBootstrap LutcCore LutcCpu LutcData LutcExec LutcFiles LutcGpu LutcModel LutcOutput
  LutcRing LutcRuntime LutcSeam)
