format_version: 1
kind: Denoiser
checksum: 2527549709
design: {phase: true, positions: 16, outer_blocks: 0, outer_width: 12, inner_blocks: 1,
  inner_width: 8, squeezed_width: 2, wide_units: 8}
network: {file: network.onnx, checksum: 908462379}
speech:
  transitions:
    matrix: speech/transitions
    shape: [10, 9]
    type: float64
  mixtures:
    weights:
      matrix: speech/mixtures/weights
      shape: [9, 1]
      type: float64
    means:
      matrix: speech/mixtures/means
      shape: [9, 1, 80]
      type: float64
    variances:
      matrix: speech/mixtures/variances
      shape: [9, 1, 80]
      type: float64
