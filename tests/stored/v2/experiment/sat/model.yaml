format_version: 2
kind: Recogniser
checksum: 3823806064
features: {sample_frequency: 8000, frame_length: 32.0, frame_shift: 10.0, num_ceps: 10,
  num_mel_bins: 23, low_freq: 20.0, high_freq: 0.0, preemphasis_coefficient: 0.97,
  cepstral_lifter: 22.0, use_energy: false, energy_floor: 0.0, dither: 0.0, snip_edges: true,
  allow_downsample: false, allow_upsample: false, front_end: kaldi, cepstral_order: 16,
  normalisation: speaker}
delta_order: 1
tree:
  phones: ['-', '@', E, I, O, T, ^, a, e, f, i, k, n, o, r, s, t, u, v, w, z]
  states_per_phone: 3
  whole_words: false
  questions:
    matrix: tree/questions
    shape: [42, 22]
    type: bool
  splits:
    matrix: tree/splits
    shape: [9, 3]
    type: int64
hmms:
  mixtures:
    weights:
      matrix: hmms/mixtures/weights
      shape: [75, 1]
      type: float64
    means:
      matrix: hmms/mixtures/means
      shape: [75, 1, 20]
      type: float64
    variances:
      matrix: hmms/mixtures/variances
      shape: [75, 1, 20]
      type: float64
  stay:
    matrix: hmms/stay
    shape: [75]
    type: float64
classes:
  matrix: classes
  shape: [75]
  type: int64
typical: null
speakers: {}
adapted: {}
canonical:
  weights:
    matrix: canonical/weights
    shape: [75, 1]
    type: float64
  means:
    matrix: canonical/means
    shape: [75, 1, 20]
    type: float64
  variances:
    matrix: canonical/variances
    shape: [75, 1, 20]
    type: float64
network: null
mappings: null
settings:
  enhancer: {enhancer: none, enhance_command: '', max_attenuation: 50.0, for_: listening}
  compensation:
    compensation: none
    merge_gaussians: false
    warps: [0.92, 1.08, 1.16, 1.25]
    network_weight: 0.0
    min_evidence: 10.0
    prior_scale: 0.7
  environment: {softness: 1.4, variance_softness: 0.8, em_iterations: 4, channel_prior: 30.0}
  speaker: {other_speaker: false, unsupervised_passes: 1}
  adaptation:
    methods: [mllr, map, vfs]
    mllr_prior: 700.0
    map_prior: 10.0
    vfs_neighbours: 8
    vfs_fuzziness: 1.0
    adaptation_passes: 2
  silence: {silence_threshold: 0.05, silence_margin: 10.0}
  decoding: {acoustic_scale: 0.2, word_penalty: 0.0, beam: 200.0, transition_scale: 1.0,
    max_active: 7000}
