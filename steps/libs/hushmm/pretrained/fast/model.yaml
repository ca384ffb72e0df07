format_version: 1
kind: Denoiser
checksum: 2732750089
design: {phase: false, positions: 32, outer_blocks: 0, outer_width: 32, inner_blocks: 4,
  inner_width: 64, squeezed_width: 8, wide_units: 128}
network: {file: network.onnx, checksum: 3623980602}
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
