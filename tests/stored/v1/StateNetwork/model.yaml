format_version: 1
kind: StateNetwork
checksum: 3382371760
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
bands: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0, num_ceps: 3,
  num_mel_bins: 23, low_freq: 20.0, high_freq: 0.0, preemphasis_coefficient: 0.97,
  cepstral_lifter: 22.0}
log_priors:
  matrix: log_priors
  shape: [4]
  type: float32
