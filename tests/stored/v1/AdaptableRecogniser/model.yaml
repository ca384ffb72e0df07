format_version: 1
kind: AdaptableRecogniser
checksum: 3447033617
features: {sample_frequency: 8000, frame_length: 25.0, frame_shift: 10.0, front_end: lpcc,
  cepstral_order: 16, preemphasis_coefficient: 0.97, normalisation: sentence}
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
classes:
  matrix: classes
  shape: [4]
  type: int64
typical:
  mean:
    matrix: typical/mean
    shape: [3]
    type: float64
  variance:
    matrix: typical/variance
    shape: [3]
    type: float64
  noise_energy: 1.0
  speech_energy: 2.0
  offset:
    matrix: typical/offset
    shape: [3]
    type: float64
adapted:
  a:
    matrix: adapted/a
    shape: [4, 1, 3]
    type: float32
