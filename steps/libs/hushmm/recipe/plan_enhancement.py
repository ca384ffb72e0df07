"""Stages 1 to 7: Seymour and Niranjan's enhancer, and the recogniser behind it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hushmm.base import Options, option
from hushmm.compensation.pmc import PmcOptions
from hushmm.enhancement.estimators import EstimatorOptions
from hushmm.enhancement.posteriors import PosteriorOptions
from hushmm.hmm.ergodic import HmmOptions
from hushmm.io.conf import Setting, apply_settings
from hushmm.recipe.experiment import HYPOTHESES, Condition, Experiment
from hushmm.recipe.plan_data import NoiseOptions, background, data_set, recogniser_flags, training_jobs
from hushmm.recipe.tasks import HERE, Ref, Task, new_table
from hushmm.recognition.decoder import DecodeOptions, SilenceOptions
from hushmm.recognition.training import RecogniserOptions
from hushmm.signal.mfcc import MfccOptions
from hushmm.signal.stft import FrameOptions


@dataclass(frozen=True)
class EnhancerOptions(Options):
    speech_model: str = option(
        "vdsd", "One model per training speaker, or one from the recipe's visi set.", choices=("vdsd", "visi")
    )


BASELINE_GROUPS = (DecodeOptions,)
ENHANCER_GROUPS = (EnhancerOptions, PmcOptions, PosteriorOptions, EstimatorOptions, SilenceOptions, DecodeOptions)


def _frames(run: Experiment) -> FrameOptions:
    return run.options("cepstra", FrameOptions(run.recipe.sample_rate))


def _mfcc_options(run: Experiment) -> MfccOptions:
    return run.options("mfcc_paper", MfccOptions(**vars(_frames(run))))


def _cepstra(run: Experiment, data: Task) -> Ref:
    folder = run.exp / "cepstra" / data.folder.relative_to(run.data)
    task = run.plan.add(1, "steps/make_cepstra.py", folder, data, new_table("feats"), options=[_frames(run)])
    return task.table("feats")


def _plain_mfcc(run: Experiment, data: Task) -> Ref:
    return run.plan.add(
        1,
        "steps/convert_to_mfcc.py",
        run.exp / "mfcc_paper" / data.folder.name,
        _cepstra(run, data),
        new_table("feats"),
        options=[_mfcc_options(run)],
        from_cepstra="true",
    ).table("feats")


def _utt2spk(run: Experiment, data: Task) -> Ref | None:
    return data.file("utt2spk") if run.recipe.per_speaker else None


def _recogniser(run: Experiment) -> Task:
    train = data_set(run, "train")
    return run.plan.add(
        2,
        "steps/train_recogniser.py",
        run.exp / "baseline",
        _plain_mfcc(run, train),
        train.file("text"),
        HERE,
        options=[_mfcc_options(run), run.options("recogniser_paper", RecogniserOptions())],
        utt2spk=_utt2spk(run, train),
        **recogniser_flags(run),
    )


def _speech_hmm(run: Experiment, system: str, kind: str) -> Task:
    data = data_set(run, "visi" if kind == "visi" and run.recipe.visi else "train")
    return run.plan.add(
        2,
        "steps/train_hmm.py",
        run.exp / system,
        _cepstra(run, data),
        HERE,
        options=[_frames(run), run.options("speech_hmm", HmmOptions())],
        utt2spk=_utt2spk(run, data) if kind == "vdsd" else None,
        jobs=training_jobs(run),
    )


def _noise_hmm(run: Experiment, condition: Condition) -> Task:
    noise = apply_settings(NoiseOptions(), condition.settings)
    options = HmmOptions(noise.num_states, noise.num_gaussians, silence_state=False, iterations=5)
    folder, cepstra = run.exp / "noise_hmm" / condition.name, _cepstra(run, background(run, condition))
    return run.plan.add(2, "steps/train_hmm.py", folder, cepstra, HERE, options=[_frames(run), options])


def _decode(
    run: Experiment, system: str, condition: Condition, mfcc: Ref, options: Sequence[Options], silence: Ref | None
) -> Task:
    return run.plan.add(
        7,
        "steps/decode_features.py",
        run.exp / system / f"decode_{condition.name}",
        _recogniser(run),
        mfcc,
        HYPOTHESES,
        options=options,
        utt2spk=condition.data.file("utt2spk"),
        silence=silence,
        alignments=new_table("ali"),
    )


def plan_baseline(run: Experiment, system: str, settings: list[Setting], conditions: list[Condition]) -> None:
    for condition in conditions:
        options = apply_settings(DecodeOptions(), settings + condition.settings)
        decode = _decode(run, system, condition, _plain_mfcc(run, condition.data), [options], None)
        run.score(system, condition, decode, "speaker" if run.recipe.per_speaker else "")


def plan_enhancer(run: Experiment, system: str, settings: list[Setting], conditions: list[Condition]) -> None:
    kind = apply_settings(EnhancerOptions(), settings).speech_model
    speech, add = _speech_hmm(run, system, kind), run.plan.add
    for condition in conditions:
        chosen = {group: apply_settings(group(), settings + condition.settings) for group in ENHANCER_GROUPS}
        name, cepstra, utt2spk = condition.name, _cepstra(run, condition.data), condition.data.file("utt2spk")
        noisy = add(
            3,
            "steps/compose_pmc.py",
            run.exp / f"composed_{kind}" / name,
            *(speech, _noise_hmm(run, condition), HERE),
            options=[chosen[PmcOptions]],
        )
        posteriors = add(
            4,
            "steps/dump_posteriors.py",
            run.exp / f"posteriors_{kind}" / name,
            *(noisy, cepstra, new_table("post")),
            options=[chosen[PosteriorOptions]],
            utt2spk=utt2spk,
            states=new_table("state_post"),
            silence=new_table("silence"),
        )
        spectra = add(
            5,
            "steps/estimate_spectra.py",
            run.exp / system / f"spectra_{name}",
            *(noisy, cepstra, posteriors.table("post"), new_table("feats")),
            options=[chosen[EstimatorOptions]],
            utt2spk=utt2spk,
        ).table("feats")
        audio = add(
            6,
            "steps/resynthesise.py",
            run.exp / system / f"enhanced_{name}",
            *(condition.data, spectra, HERE),
            options=[_frames(run)],
        )
        mfcc = add(
            7,
            "steps/convert_to_mfcc.py",
            run.exp / system / f"mfcc_{name}",
            *(spectra, new_table("feats")),
            options=[_mfcc_options(run)],
        ).table("feats")
        decoding = [chosen[DecodeOptions], chosen[SilenceOptions]]
        decode = _decode(run, system, condition, mfcc, decoding, posteriors.table("silence"))
        given = ["speaker"] * run.recipe.per_speaker + ["oracle noise level"] * condition.on_grid
        run.score(system, condition, decode, ", ".join(given), audio, posteriors)
