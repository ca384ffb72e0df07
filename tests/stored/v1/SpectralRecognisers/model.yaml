format_version: 1
kind: SpectralRecognisers
checksum: 3043304819
features: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0, num_ceps: 3,
  num_mel_bins: 23, low_freq: 20.0, high_freq: 0.0, preemphasis_coefficient: 0.97,
  cepstral_lifter: 22.0}
speakers:
  a:
    mixtures:
      weights:
        matrix: speakers/a/mixtures/weights
        shape: [4, 1]
        type: float64
      means:
        matrix: speakers/a/mixtures/means
        shape: [4, 1, 3]
        type: float64
      variances:
        matrix: speakers/a/mixtures/variances
        shape: [4, 1, 3]
        type: float64
    topology:
      chains:
        'no':
        - [3]
      stay:
        matrix: speakers/a/topology/stay
        shape: [4]
        type: float64
    grammar:
      words: [</s>, <s>, 'no']
      grams:
      - matrix: speakers/a/grammar/grams/0
        shape: [3, 3]
        type: float64
      - matrix: speakers/a/grammar/grams/1
        shape: [2, 4]
        type: float64
    delta_order: 0
