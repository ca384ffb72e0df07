format_version: 1
kind: BlindRecogniser
checksum: 4253585434
features: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0, num_ceps: 3,
  num_mel_bins: 23, low_freq: 20.0, high_freq: 0.0, preemphasis_coefficient: 0.97,
  cepstral_lifter: 22.0}
recogniser:
  mixtures:
    weights:
      matrix: recogniser/mixtures/weights
      shape: [4, 1]
      type: float64
    means:
      matrix: recogniser/mixtures/means
      shape: [4, 1, 3]
      type: float64
    variances:
      matrix: recogniser/mixtures/variances
      shape: [4, 1, 3]
      type: float64
  topology:
    chains:
      'no':
      - [3]
    stay:
      matrix: recogniser/topology/stay
      shape: [4]
      type: float64
  grammar:
    words: [</s>, <s>, 'no']
    grams:
    - matrix: recogniser/grammar/grams/0
      shape: [3, 3]
      type: float64
    - matrix: recogniser/grammar/grams/1
      shape: [2, 4]
      type: float64
  delta_order: 0
compensation: {compensation: vts, merge_gaussians: false, network_weight: 0.0, min_evidence: 10.0,
  prior_scale: 0.7}
environment: {softness: 1.4, variance_softness: 0.8, em_iterations: 5, channel_prior: 30.0}
decoding: {acoustic_scale: 0.2, word_penalty: 0.0, beam: 200.0, transition_scale: 1.0,
  max_active: 7000}
network:
  network:
    layers:
    - weights:
        matrix: network/network/layers/0/weights
        shape: [3, 2, 2]
        type: float32
      biases:
        matrix: network/network/layers/0/biases
        shape: [1, 2]
        type: float32
      reach: 1
      residual: false
    - weights:
        matrix: network/network/layers/1/weights
        shape: [1, 2, 2]
        type: float32
      biases:
        matrix: network/network/layers/1/biases
        shape: [1, 2]
        type: float32
      reach: 0
      residual: true
    - weights:
        matrix: network/network/layers/2/weights
        shape: [1, 2, 2]
        type: float32
      biases:
        matrix: network/network/layers/2/biases
        shape: [1, 2]
        type: float32
      reach: 0
      residual: false
  bands: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0, num_ceps: 3,
    num_mel_bins: 23, low_freq: 20.0, high_freq: 0.0, preemphasis_coefficient: 0.97,
    cepstral_lifter: 22.0}
  log_priors:
    matrix: network/log_priors
    shape: [4]
    type: float32
