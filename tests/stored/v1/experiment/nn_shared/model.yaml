format_version: 1
kind: NoiseMappings
checksum: 3439652331
features: {sample_frequency: 8000, frame_length: 32.0, frame_shift: 8.0, front_end: lpcc,
  cepstral_order: 8, preemphasis_coefficient: 0.97, normalisation: sentence}
shared: true
networks:
  '*':
    layers:
    - weights:
        matrix: networks/*/layers/0/weights
        shape: [1, 82, 16]
        type: float32
      biases:
        matrix: networks/*/layers/0/biases
        shape: [1, 16]
        type: float32
      reach: 0
      residual: false
    - weights:
        matrix: networks/*/layers/1/weights
        shape: [1, 16, 16]
        type: float32
      biases:
        matrix: networks/*/layers/1/biases
        shape: [1, 16]
        type: float32
      reach: 0
      residual: true
    - weights:
        matrix: networks/*/layers/2/weights
        shape: [1, 16, 36]
        type: float32
      biases:
        matrix: networks/*/layers/2/biases
        shape: [1, 36]
        type: float32
      reach: 0
      residual: false
