title: "an4_clean: clean AN4 at 16 kHz, with MFCCs and the corpus's unigram model"
sample_rate: 16000
train: local:an4
dev: local:an4
test: local:an4
lexicon: an4/etc/an4.dic
arpa: an4/etc/an4.lm
train_speeds: [0.9, 1, 1.1]
per_speaker: false
systems: [si, si_unsupervised, sat]
notes: |
  Kaldi's egs/an4 publishes 10.48 for triphones and 5.95 with speaker-adaptive training. It trains on all
  74 speakers; here 10 of them are held out. Weights were chosen on held-out thirds of the 74.
