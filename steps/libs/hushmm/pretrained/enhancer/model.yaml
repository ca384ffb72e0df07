format_version: 1
kind: Enhancer
checksum: 504564293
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
network:
  layers:
  - weights:
      matrix: network/layers/0/weights
      shape: [1, 200, 160]
      type: float32
    biases:
      matrix: network/layers/0/biases
      shape: [1, 160]
      type: float32
    reach: 0
    residual: false
  - weights:
      matrix: network/layers/1/weights
      shape: [3, 160, 160]
      type: float32
    biases:
      matrix: network/layers/1/biases
      shape: [1, 160]
      type: float32
    reach: 1
    residual: true
  - weights:
      matrix: network/layers/2/weights
      shape: [3, 160, 160]
      type: float32
    biases:
      matrix: network/layers/2/biases
      shape: [1, 160]
      type: float32
    reach: 2
    residual: true
  - weights:
      matrix: network/layers/3/weights
      shape: [3, 160, 160]
      type: float32
    biases:
      matrix: network/layers/3/biases
      shape: [1, 160]
      type: float32
    reach: 4
    residual: true
  - weights:
      matrix: network/layers/4/weights
      shape: [3, 160, 160]
      type: float32
    biases:
      matrix: network/layers/4/biases
      shape: [1, 160]
      type: float32
    reach: 8
    residual: true
  - weights:
      matrix: network/layers/5/weights
      shape: [1, 160, 169]
      type: float32
    biases:
      matrix: network/layers/5/biases
      shape: [1, 169]
      type: float32
    reach: 0
    residual: false
