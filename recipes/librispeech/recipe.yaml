title: "librispeech: read sentences with a 20,000-word vocabulary, in noises that no recogniser has heard"
sample_rate: 16000
train: local:LibriSpeech
dev: local:LibriSpeech
test: local:LibriSpeech
lexicon: local:language
arpa: local:language
per_speaker: false
noises: [babble, factory2, volvo, buccaneer1]
snrs: [5, 15]
everyday_noise: true
systems: [si, sat, multi, vts, nn_shared, enhanced, si_paper, robust]
notes: |
  Training is on LibriSpeech's train-clean-5. The development and test speakers are alternate speakers of
  dev-clean, so these figures do not compare with published ones. Words outside the vocabulary count as errors.
