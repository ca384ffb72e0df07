format_version: 1
kind: Denoiser
checksum: 2732750089
design: {phase: true, positions: 32, outer_blocks: 2, outer_width: 64, inner_blocks: 8,
  inner_width: 112, squeezed_width: 16, wide_units: 256}
network: {file: network.onnx, checksum: 1916282931}
speech:
  transitions:
    matrix: speech/transitions
    shape: [10, 9]
    type: float64
  mixtures:
    weights:
      matrix: speech/mixtures/weights
      shape: [9, 7]
      type: float64
    means:
      matrix: speech/mixtures/means
      shape: [9, 7, 80]
      type: float64
    variances:
      matrix: speech/mixtures/variances
      shape: [9, 7, 80]
      type: float64
