"""Training a recogniser's tree and Gaussians."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from hushmm.acoustic.speaker_adaptive import train_canonical
from hushmm.acoustic.training import FRAMES_PER_LEAF, GaussianOptions, Passes, Trainer
from hushmm.acoustic.tree import Tree, expand_lexicon
from hushmm.base import Array, blame
from hushmm.compensation.adaptation import ClassOptions, regression_classes
from hushmm.features.front_end import FeatureOptions
from hushmm.graph.lexicon import Lexicon, is_silence
from hushmm.hmm.estimation import pooled_moments
from hushmm.recognition.recogniser import Recogniser


def train_recogniser(
    features: Mapping[str, Array],
    speakers: Mapping[str, Sequence[str]],
    lexicon: Lexicon,
    whole_words: bool,
    passes_over: Callable[[Sequence[str]], AbstractContextManager[Passes]],
    front_end: FeatureOptions,
    options: GaussianOptions,
    grouping: ClassOptions,
    report: Callable[[str], None] = lambda line: None,
) -> tuple[Recogniser, dict[str, Array]]:
    """The model, and each utterance's pdfs. `passes_over` counts the utterances with the given keys.

    Features are (frames, dim) with their deltas, and their first column rises with energy.
    """
    lexicon = {word: ways for word, ways in lexicon.items() if not is_silence(ways)}
    phones = sorted({phone for ways in lexicon.values() for way in ways for phone in way.phones})
    roots = Tree(phones, options.word_states if whole_words else options.phone_states, whole_words)
    contexts = expand_lexicon(lexicon, roots)

    def train(keys: Sequence[str], tree: Tree | None = None) -> tuple[Trainer, dict[str, Array]]:
        with passes_over(keys) as passes:
            trainer = Trainer(passes, roots, contexts, pooled_moments(features[key] for key in keys), options)
            trainer.flat_start(report)
            if tree and not whole_words:
                trainer.retie(tree)
            elif not whole_words:  # each speaker's model must have enough frames for the tree that all share
                trainer.tie_states(FRAMES_PER_LEAF * (len(speakers) if options.per_speaker else 1))
            trainer.mix_up(report)
            return trainer, trainer.alignments()

    general, alignments = train(sorted(features))
    classes = regression_classes(general.tree.phone_of_pdfs(), grouping)
    model = Recogniser(front_end, options.delta_order, general.tree, general.hmms, classes)
    for speaker, keys in speakers.items() if options.per_speaker else ():
        with blame(f"speaker {speaker}"):
            model.speakers[speaker] = train(keys, general.tree)[0].backed_off(general.hmms)
    if options.speaker_adaptive:
        canonical = train_canonical(
            general.hmms.mixtures, features, alignments, list(speakers.values()), options, report
        )
        model = replace(model, canonical=canonical)
    return model, alignments
