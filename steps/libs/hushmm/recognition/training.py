"""Training a recogniser's tree and Gaussians."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

import numpy as np

from hushmm.acoustic.discriminant import discriminant_projection
from hushmm.acoustic.pauses import pause_probabilities
from hushmm.acoustic.speaker_adaptive import SpeakerTransforms, fit_speaker
from hushmm.acoustic.training import FRAMES_PER_LEAF, GaussianOptions, Passes, Trainer
from hushmm.acoustic.tree import Tree
from hushmm.base import Array, blame
from hushmm.compensation.adaptation import ClassOptions, regression_classes
from hushmm.features.front_end import FeatureOptions
from hushmm.features.splicing import projected
from hushmm.graph.lexicon import Lexicon, Transcripts, is_silence
from hushmm.graph.transcripts import Contexts
from hushmm.hmm.estimation import pooled_moments
from hushmm.recognition.recogniser import Recogniser

_GAUSSIANS_BETWEEN_TREES = 2


def _fit_speakers(trainer: Trainer, features: Mapping[str, Array], speakers: Mapping[str, Sequence[str]]) -> None:
    """Improve each one's transform. One speaker is in memory at a time."""
    mixtures = trainer.hmms.mixtures
    alignments = trainer.alignments()
    transforms = []
    for number, keys in enumerate(speakers.values()):
        frames = np.vstack([projected(features[key], trainer.projection) for key in keys])
        pdfs = np.hstack([alignments[key] for key in keys])
        start = trainer.speakers.transforms[number] if trainer.speakers else np.eye(mixtures.dim, mixtures.dim + 1)
        transforms.append(fit_speaker(start, [mixtures], frames, pdfs))
    numbers = {key: number for number, keys in enumerate(speakers.values()) for key in keys}
    trainer.speakers = SpeakerTransforms(numbers, np.array(transforms))


def train_recogniser(
    features: Mapping[str, Array],
    transcripts: Transcripts,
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
    size = options.word_states if whole_words else options.phone_states
    roots = Tree(phones, size, whole_words, cross_word=options.cross_word and not whole_words)
    contexts = Contexts.of(roots.ways(lexicon), size, roots.cross_word, transcripts.values())

    def started(passes: Passes, keys: Sequence[str]) -> Trainer:
        trainer = Trainer(passes, roots, contexts, pooled_moments(features[key] for key in keys), options)
        trainer.flat_start([len(features[key]) for key in keys], report)
        return trainer

    def project(trainer: Trainer, projection: Array, keys: Sequence[str]) -> None:
        trainer.project(projection, pooled_moments(projected(features[key], projection) for key in keys))

    def tie(trainer: Trainer) -> None:
        if whole_words:
            trainer.retie(roots)
        else:  # each speaker's model must have enough frames for the tree that all share
            trainer.tie_states(FRAMES_PER_LEAF * (len(speakers) if options.per_speaker else 1))

    with passes_over(sorted(features)) as passes:
        general = started(passes, sorted(features))
        for _ in range(options.tree_passes - 1):
            tie(general)
            general.mix_up(_GAUSSIANS_BETWEEN_TREES, report)
        if options.lda_dim:
            lda = discriminant_projection(features, general.alignments(), front_end.num_statics, options.lda_dim)
            project(general, lda, sorted(features))
        if options.lda_dim or not whole_words:
            tie(general)
        canonical = None
        if options.speaker_adaptive:
            general.mix_up(_GAUSSIANS_BETWEEN_TREES, report)
            _fit_speakers(general, features, speakers)
            tie(general)
            for size in (options.num_gaussians // 2, options.num_gaussians):
                general.mix_up(size, report)
                _fit_speakers(general, features, speakers)
            general.refine()
            canonical = general.hmms.mixtures
            general.speakers = None  # the first pass needs Gaussians of the same tree for frames as they come
            general.retie(general.tree)
        general.mix_up(options.num_gaussians, report, realign=canonical is None)
        alignments = general.alignments()
        pauses = pause_probabilities(passes.alignments, transcripts, contexts) if options.learn_pauses else {}
    classes = regression_classes(general.tree.phone_of_pdfs(), grouping)
    model = Recogniser(front_end, options.delta_order, general.tree, general.hmms, classes)
    model = replace(model, projection=general.projection, pauses=pauses, canonical=canonical)

    for speaker, keys in speakers.items() if options.per_speaker else ():
        with blame(f"speaker {speaker}"), passes_over(keys) as passes:
            own = started(passes, keys)
            if model.projection is not None:
                project(own, model.projection, keys)
            if options.lda_dim or not whole_words:
                own.retie(model.tree)
            own.mix_up(options.num_gaussians, report)
            model.speakers[speaker] = own.backed_off(model.hmms)
    return model, alignments
