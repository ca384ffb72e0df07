format_version: 1
kind: ComposedHmms
checksum: 2515966547
features: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0}
speakers:
  a:
    speech:
      transitions:
        matrix: speakers/a/speech/transitions
        shape: [3, 2]
        type: float64
      mixtures:
        weights:
          matrix: speakers/a/speech/mixtures/weights
          shape: [2, 1]
          type: float64
        means:
          matrix: speakers/a/speech/mixtures/means
          shape: [2, 1, 3]
          type: float64
        variances:
          matrix: speakers/a/speech/mixtures/variances
          shape: [2, 1, 3]
          type: float64
    noise:
      transitions:
        matrix: speakers/a/noise/transitions
        shape: [3, 2]
        type: float64
      mixtures:
        weights:
          matrix: speakers/a/noise/mixtures/weights
          shape: [2, 1]
          type: float64
        means:
          matrix: speakers/a/noise/mixtures/means
          shape: [2, 1, 3]
          type: float64
        variances:
          matrix: speakers/a/noise/mixtures/variances
          shape: [2, 1, 3]
          type: float64
    noisy:
      transitions:
        matrix: speakers/a/noisy/transitions
        shape: [5, 4]
        type: float64
      mixtures:
        weights:
          matrix: speakers/a/noisy/mixtures/weights
          shape: [4, 1]
          type: float64
        means:
          matrix: speakers/a/noisy/mixtures/means
          shape: [4, 1, 3]
          type: float64
        variances:
          matrix: speakers/a/noisy/mixtures/variances
          shape: [4, 1, 3]
          type: float64
