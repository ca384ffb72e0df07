format_version: 1
kind: Enhancer
checksum: 2911644650
speech:
  transitions:
    matrix: speech/transitions
    shape: [3, 2]
    type: float64
  mixtures:
    weights:
      matrix: speech/mixtures/weights
      shape: [2, 1]
      type: float64
    means:
      matrix: speech/mixtures/means
      shape: [2, 1, 3]
      type: float64
    variances:
      matrix: speech/mixtures/variances
      shape: [2, 1, 3]
      type: float64
network:
  layers:
  - weights:
      matrix: network/layers/0/weights
      shape: [3, 2, 2]
      type: float32
    biases:
      matrix: network/layers/0/biases
      shape: [1, 2]
      type: float32
    reach: 1
    residual: false
  - weights:
      matrix: network/layers/1/weights
      shape: [1, 2, 2]
      type: float32
    biases:
      matrix: network/layers/1/biases
      shape: [1, 2]
      type: float32
    reach: 0
    residual: true
  - weights:
      matrix: network/layers/2/weights
      shape: [1, 2, 2]
      type: float32
    biases:
      matrix: network/layers/2/biases
      shape: [1, 2]
      type: float32
    reach: 0
    residual: false
