format_version: 1
kind: AdaptableRecogniser
checksum: 908741816
features: {sample_frequency: 8000, frame_length: 32.0, frame_shift: 8.0, front_end: lpcc,
  cepstral_order: 8, preemphasis_coefficient: 0.97, normalisation: sentence}
recogniser:
  mixtures:
    weights:
      matrix: recogniser/mixtures/weights
      shape: [63, 1]
      type: float64
    means:
      matrix: recogniser/mixtures/means
      shape: [63, 1, 18]
      type: float64
    variances:
      matrix: recogniser/mixtures/variances
      shape: [63, 1, 18]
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
    - matrix: recogniser/grammar/grams/1
      shape: [116, 4]
      type: float64
    - matrix: recogniser/grammar/grams/2
      shape: [299, 5]
      type: float64
  delta_order: 1
classes:
  matrix: classes
  shape: [63]
  type: int64
typical:
  mean:
    matrix: typical/mean
    shape: [18]
    type: float32
  variance:
    matrix: typical/variance
    shape: [18]
    type: float32
  noise_energy: -3.5209674022049122
  speech_energy: 4.7463535286294185
  offset:
    matrix: typical/offset
    shape: [9]
    type: float32
adapted: {}
canonical:
  weights:
    matrix: canonical/weights
    shape: [63, 1]
    type: float64
  means:
    matrix: canonical/means
    shape: [63, 1, 18]
    type: float64
  variances:
    matrix: canonical/variances
    shape: [63, 1, 18]
    type: float64
