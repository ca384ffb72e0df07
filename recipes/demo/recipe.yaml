title: "demo: SYNTHETIC digits in SYNTHETIC noise"
sample_rate: 8000
train: local:demo
dev: local:demo
test: local:demo
visi: local:demo
noises: [car, helicopter]
seen_noises: [car]
systems: [baseline, linear_vdsd, linear_visi, mmse_vdsd, pmc, vts, robust]
notes: |
  Speech and noise are synthetic: these figures show that the stages work, and say nothing of real speech.
  For real speech, run: ./run.sh --recipe fsdd
