format_version: 1
kind: CepstralHmms
checksum: 2337385347
features: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0}
speakers:
  '*':
    transitions:
      matrix: speakers/*/transitions
      shape: [3, 2]
      type: float64
    mixtures:
      weights:
        matrix: speakers/*/mixtures/weights
        shape: [2, 1]
        type: float64
      means:
        matrix: speakers/*/mixtures/means
        shape: [2, 1, 3]
        type: float64
      variances:
        matrix: speakers/*/mixtures/variances
        shape: [2, 1, 3]
        type: float64
