format_version: 1
kind: BlindRecogniser
checksum: 963929672
features: {sample_frequency: 8000, frame_length: 32.0, frame_shift: 10.0, num_ceps: 10,
  num_mel_bins: 23, low_freq: 20.0, high_freq: 0.0, preemphasis_coefficient: 0.97,
  cepstral_lifter: 22.0}
recogniser:
  mixtures:
    weights:
      matrix: recogniser/mixtures/weights
      shape: [63, 1]
      type: float64
    means:
      matrix: recogniser/mixtures/means
      shape: [63, 1, 20]
      type: float64
    variances:
      matrix: recogniser/mixtures/variances
      shape: [63, 1, 20]
      type: float64
  topology:
    chains:
      eight:
      - [3, 4, 5, 6, 7, 8]
      five:
      - [9, 10, 11, 12, 13, 14]
      four:
      - [15, 16, 17, 18, 19, 20]
      nine:
      - [21, 22, 23, 24, 25, 26]
      one:
      - [27, 28, 29, 30, 31, 32]
      seven:
      - [33, 34, 35, 36, 37, 38]
      six:
      - [39, 40, 41, 42, 43, 44]
      three:
      - [45, 46, 47, 48, 49, 50]
      two:
      - [51, 52, 53, 54, 55, 56]
      zero:
      - [57, 58, 59, 60, 61, 62]
    stay:
      matrix: recogniser/topology/stay
      shape: [63]
      type: float64
  grammar:
    words: [</s>, <s>, eight, five, four, nine, one, seven, six, three, two, zero]
    grams:
    - matrix: recogniser/grammar/grams/0
      shape: [12, 3]
      type: float64
  delta_order: 1
compensation:
  compensation: vts
  merge_gaussians: false
  warps: [0.92, 1.08, 1.16, 1.25]
  network_weight: 0.0
  min_evidence: 10.0
  prior_scale: 0.7
environment: {softness: 1.4, variance_softness: 0.8, em_iterations: 4, channel_prior: 30.0}
decoding: {acoustic_scale: 0.4, word_penalty: 3.0, beam: 200.0, transition_scale: 1.0,
  max_active: 7000}
network: null
