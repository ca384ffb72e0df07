title: "fsdd: strings of real spoken digits in NOISEX-92 noise"
sample_rate: 8000
train: local:fsdd
dev: local:fsdd
test: local:fsdd
visi: local:an4
noises: [volvo, babble, f16, m109, factory1, white]
seen_noises: [volvo, babble, f16]
systems: [baseline, linear_vdsd, linear_visi, mmse_vdsd, pmc, vts, robust]
published_snrs: [-6, 0, 6, 12, 18]
published:  # Seymour and Niranjan, Table 1
  baseline volvo: "paper, Car: 15 30 59 73 82"
  linear_vdsd volvo: "paper, Car: 56 89 99 100 100"
  linear_visi volvo: "paper, Car: 26 63 87 98 100"
  baseline m109: "paper, Lynx: 10 17 49 72 98"
  linear_vdsd m109: "paper, Lynx: 64 94 100 100 100"
  linear_visi m109: "paper, Lynx: 34 66 93 100 100"
notes: |
  The data differ from the paper's. It used one speaker's isolated digits from NOISEX-92. These are six
  speakers of the Free Spoken Digit Dataset at 8 kHz, in strings of five (300 words a condition), decoded
  with a free loop, so insertions count. volvo is the paper's Car. Its Lynx helicopter is not public, and
  the tank m109 stands in. linear_visi learns from 25 s of four men in AN4, in place of WSJCAM0.

  "oracle noise level": as in the paper, the noise HMM is trained on the first half of the noise at the
  condition's true level. Test audio has noise from the second half.

  robust trains on the seen noises and on generated noise; pmc and vts train on clean speech only.
  Generated noise resembles white, so m109 and factory1 are the real test of generalisation.
