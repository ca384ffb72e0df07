format_version: 1
kind: SpectralRecognisers
checksum: 1647639688
features: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0, num_ceps: 10,
  num_mel_bins: 23, low_freq: 20.0, high_freq: 0.0, preemphasis_coefficient: 0.97,
  cepstral_lifter: 22.0}
speakers:
  alto:
    mixtures:
      weights:
        matrix: speakers/alto/mixtures/weights
        shape: [63, 1]
        type: float64
      means:
        matrix: speakers/alto/mixtures/means
        shape: [63, 1, 10]
        type: float64
      variances:
        matrix: speakers/alto/mixtures/variances
        shape: [63, 1, 10]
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
        matrix: speakers/alto/topology/stay
        shape: [63]
        type: float64
    grammar:
      words: [</s>, <s>, eight, five, four, nine, one, seven, six, three, two, zero]
      grams:
      - matrix: speakers/alto/grammar/grams/0
        shape: [12, 3]
        type: float64
    delta_order: 0
  bass:
    mixtures:
      weights:
        matrix: speakers/bass/mixtures/weights
        shape: [63, 1]
        type: float64
      means:
        matrix: speakers/bass/mixtures/means
        shape: [63, 1, 10]
        type: float64
      variances:
        matrix: speakers/bass/mixtures/variances
        shape: [63, 1, 10]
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
        matrix: speakers/bass/topology/stay
        shape: [63]
        type: float64
    grammar:
      words: [</s>, <s>, eight, five, four, nine, one, seven, six, three, two, zero]
      grams:
      - matrix: speakers/bass/grammar/grams/0
        shape: [12, 3]
        type: float64
    delta_order: 0
  tenor:
    mixtures:
      weights:
        matrix: speakers/tenor/mixtures/weights
        shape: [63, 1]
        type: float64
      means:
        matrix: speakers/tenor/mixtures/means
        shape: [63, 1, 10]
        type: float64
      variances:
        matrix: speakers/tenor/mixtures/variances
        shape: [63, 1, 10]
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
        matrix: speakers/tenor/topology/stay
        shape: [63]
        type: float64
    grammar:
      words: [</s>, <s>, eight, five, four, nine, one, seven, six, three, two, zero]
      grams:
      - matrix: speakers/tenor/grammar/grams/0
        shape: [12, 3]
        type: float64
    delta_order: 0
