format_version: 2
kind: DecodingGraph
checksum: 3340520270
graph:
  pdfs:
    matrix: graph/pdfs
    shape: [174]
    type: int32
  words:
    matrix: graph/words
    shape: [174]
    type: int32
  final:
    matrix: graph/final
    shape: [174]
    type: float64
  first_arc:
    matrix: graph/first_arc
    shape: [175]
    type: int32
  first_silent_arc:
    matrix: graph/first_silent_arc
    shape: [174]
    type: int32
  targets:
    matrix: graph/targets
    shape: [499]
    type: int32
  log_probs:
    matrix: graph/log_probs
    shape: [499]
    type: float64
words: [eight, five, four, nine, one, seven, six, three, two, zero]
grammar:
  words: [</s>, <s>, eight, five, four, nine, one, seven, six, three, two, zero]
  grams:
  - matrix: grammar/grams/0
    shape: [12, 3]
    type: float64
  - matrix: grammar/grams/1
    shape: [116, 4]
    type: float64
tree_checksum: 1464173224
