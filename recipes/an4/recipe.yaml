title: "an4: Furui and Itoh's experiments on continuous speech in NOISEX-92 noise"
sample_rate: 8000
train: local:an4
dev: local:an4
test: local:an4
lexicon: an4/etc/an4.dic
adapt_utterances: 4
per_speaker: false
noises: [volvo, babble, f16, m109, factory1, white]
seen_noises: [volvo, babble, f16]
snrs: [0, 2, 5, 7, 10, 12, 15]
field_snrs: [8, 14, 20, 26]
systems: [si, sa, target, nn1, nn2, nn1_other, nn_field, target_field, pmc_lpc, nn_shared, nn_shared_sa, pmc, vts, robust]
notes: |
  The data differ from the paper's. Its Japanese broadcast news is not public; this is CMU's AN4 at 8 kHz,
  with 64 training speakers (10 more are held out for tuning) and a trigram from their text. Each of the 10
  test speakers gives 4 sentences to adapt on and 9 to score, and plays the paper's speaker S1 in turn.
  Section 4 used real field recordings. Ours are mixtures: each sentence draws a noise, and an SNR in the band.
  pmc, vts and robust work on MFCCs; the other systems on the paper's LPC cepstra.

  "Seen" noises are those of nn1, nn_shared and robust; nn2 saw the other three. Generated training noise
  resembles white, so m109 and factory1 are the real test for nn_shared and robust.
