"""Against Kaldi's own binaries."""

import shutil

import numpy as np
import pytest

from digit_strings import DIGITS
from helpers import ROOT, hushmm, need, run
from hushmm.io.datadir import read_transcripts
from hushmm.io.kaldi_model import read_kaldi_model
from hushmm.io.objects import INT_VECTOR, MATRIX, POSTERIOR, VECTOR, WORDS
from hushmm.io.recognisers import load_recogniser
from hushmm.io.streams import read_mapping
from hushmm.io.tables import read_table, write_entries
from hushmm.recognition.scoring import count_errors, error_rate
from kaldi_peer import KaldiDigits, kaldi


@pytest.fixture(autouse=True)
def binaries():
    need(shutil.which("compute-mfcc-feats"), "Kaldi's binaries on PATH")


@pytest.mark.parametrize(
    "conf",
    [
        (ROOT / "conf/mfcc.conf").read_text(),
        "",
        "--snip-edges=false\n--num-mel-bins=30\n--high-freq=-200\n--cepstral-lifter=0\n",
        "--window-type=povey\n--raw-energy\n--htk-compat=false\n--vtln-low=100\n--allow-downsample=true\n",
    ],
    ids=["ours", "defaults", "other", "restated"],
)
def test_mfccs_and_deltas(tiny, tmp_path, conf):
    (tmp_path / "mfcc.conf").write_text(f"{conf}--sample-frequency=8000\n--dither=0\n")
    wav = f"scp:{tiny}/data/tiny/test_car_6/wav.scp"
    kaldi(f"compute-mfcc-feats --config=mfcc.conf '{wav}' ark:- | add-deltas ark:- ark:theirs", tmp_path)
    run("steps/make_features.py", f"--config={tmp_path}/mfcc.conf", "--delta-order=2", wav, f"ark:{tmp_path}/ours")
    ours, theirs = (
        np.vstack(list(dict(read_table(f"ark:{tmp_path}/{name}", MATRIX)).values())) for name in ("ours", "theirs")
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-3, rtol=0)


@pytest.mark.parametrize("flags", ["ark", "ark,t"])
@pytest.mark.parametrize(
    ("tool", "codec", "table"),
    [
        ("copy-feats", MATRIX, "linear_vdsd/features_test_car_6/feats"),
        ("copy-post", POSTERIOR, "linear_vdsd/posteriors_test_car_6/post"),
        ("copy-post", POSTERIOR, "linear_vdsd/posteriors_test_car_6/state_post"),
        ("copy-vector", VECTOR, "linear_vdsd/posteriors_test_car_6/silence"),
        ("copy-int-vector", INT_VECTOR, "vts/gaussians/ali"),
    ],
)
def test_tables_pass_both_ways(tiny, tmp_path, flags, tool, codec, table):
    def numbers(rspecifier):
        values = dict(read_table(rspecifier, codec)).values()
        return np.hstack([np.hstack(list(vars(v).values())) if codec is POSTERIOR else v.ravel() for v in values])

    original = f"scp:{tiny}/exp/tiny/{table}.scp"
    write_entries(f"{flags}:{tmp_path}/ours", codec, dict(read_table(original, codec)))
    for source in (original, f"ark:{tmp_path}/ours"):
        np.testing.assert_allclose(numbers(f"ark:{tool} '{source}' {flags}:- |"), numbers(original), rtol=1e-5)


def test_compressed_features(tiny):
    compressed = f"copy-feats --compress 'scp:{tiny}/exp/tiny/vts/features/feats.scp' ark:- |"
    ours, theirs = (
        next(iter(dict(read_table(f"ark:{compressed}{more}", MATRIX)).values()))
        for more in ("", " copy-feats ark:- ark:- |")
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_wer_lines(tmp_path, rng):
    for name in ("ref", "hyp"):
        write_entries(
            f"ark,t:{tmp_path}/{name}",
            WORDS,
            {f"u{n}": list(rng.choice(list("abc"), rng.integers(7))) for n in range(300)},
        )
    ours = run("steps/score_words.py", tmp_path / "ref", tmp_path / "hyp", tmp_path / "scoring").stdout
    assert ours == kaldi("compute-wer --text ark:ref ark:hyp", tmp_path)


def test_exported_models_give_kaldi_the_same_likelihoods(tiny, tmp_path):
    run("steps/export_kaldi_model.py", tiny / "exp/tiny/vts", tmp_path)
    noise = tiny / "data/tiny/background/test_car_6"
    run(
        "steps/compensate_kaldi_model.py",
        f"--config={tmp_path}/mfcc.conf",
        tmp_path / "final.mdl",
        noise,
        tmp_path / "noisy.mdl",
    )
    wav = f"scp:{tiny}/data/tiny/test_car_6/wav.scp"
    kaldi(f"compute-mfcc-feats --config=mfcc.conf '{wav}' ark:- | add-deltas ark:- ark:feats", tmp_path)
    key, features = next(iter(dict(read_table(f"ark:{tmp_path}/feats", MATRIX)).items()))
    clean = load_recogniser(tiny / "exp/tiny/vts").hmms.mixtures
    for name, mixtures in (("final.mdl", clean), ("noisy.mdl", read_kaldi_model(f"{tmp_path}/noisy.mdl").mixtures)):
        theirs = dict(read_table(f"ark:gmm-compute-likes {tmp_path}/{name} ark:{tmp_path}/feats ark:- |", MATRIX))[key]
        np.testing.assert_allclose(mixtures.log_likelihoods(features.astype(float)), theirs, rtol=1e-4, atol=0.01)

    decoding = "gmm-latgen-faster --config=decode.conf noisy.mdl HCLG.fst ark:feats ark:/dev/null ark,t:-"
    heard = in_words(kaldi(decoding, tmp_path), tmp_path)
    assert error_rate(count_errors(read_transcripts(tiny / "data/tiny/test/text"), heard)) < 5
    assert f"num-pdfs {len(clean.weights)}" in kaldi("tree-info tree", tmp_path)


def in_words(numbered, folder):
    words = {number: word for word, number in read_mapping(folder / "words.txt").items()}
    return {key: [words[number] for number in numbers] for key, *numbers in map(str.split, numbered.splitlines())}


def test_kaldi_finds_our_best_sentences_in_our_lattices(tiny, tmp_path):
    options = "--acoustic-scale=0.02", "--nbest=3", f"--lattices={tmp_path}"
    printed = hushmm("recognize", "--model", tiny / "exp/tiny/vts", *options, tiny / "data/tiny/test_car_6").stdout
    ours = {key: words for key, *words in map(str.split, printed.splitlines())}
    assert any(key.endswith("-3") for key in ours)
    best = "lattice-copy ark:lat.ark ark:- | lattice-best-path --acoustic-scale=0.02 ark:- ark,t:-"
    assert in_words(kaldi(best, tmp_path), tmp_path) == {key[:-2]: ours[key] for key in ours if key.endswith("-1")}
    several = "lattice-determinize --acoustic-scale=0.02 --beam=50 ark:lat.ark ark:- |"
    several += "lattice-to-nbest --acoustic-scale=0.02 --n=3 ark:- ark:- | nbest-to-linear ark:- ark:/dev/null ark,t:-"
    assert in_words(kaldi(several, tmp_path), tmp_path) == ours


def test_kaldi_decodes_with_exported_cross_word_triphones_on_projected_features(tiny, tmp_path):
    data, features = tiny / "data/tiny", ("--sample-frequency=8000", "--dither=0", "--normalisation=speaker")
    (tmp_path / "lexicon").write_text("".join(f"{word} {' '.join(word.upper())}\n" for word in DIGITS))
    words, ours = f"--lexicon={tmp_path}/lexicon", tmp_path / "ours"
    run("steps/make_features.py", *features, data / "train", tmp_path)
    options = "--cross-word=true", "--lda-dim=20", "--num-gaussians=2", f"--utt2spk={data}/train/utt2spk"
    run("steps/train_gaussians.py", *features, *options, words, f"scp:{tmp_path}/feats.scp", data / "train/text", ours)
    run("steps/make_graph.py", words, ours, ours / "graph")
    run("steps/export_kaldi_model.py", ours, tmp_path)
    kaldi(f"compute-mfcc-feats --config=mfcc.conf 'scp:{data}/test/wav.scp' ark,scp:raw,raw.scp", tmp_path)
    kaldi(f"compute-cmvn-stats '--spk2utt=ark:{data}/test/spk2utt' scp:raw.scp ark:cmvn", tmp_path)
    decoding = f"apply-cmvn $(cat cmvn_opts) '--utt2spk=ark:{data}/test/utt2spk' ark:cmvn scp:raw.scp ark:- |"
    decoding += "splice-feats $(cat splice_opts) ark:- ark:- | transform-feats final.mat ark:- ark:- |"
    decoding += "gmm-latgen-faster --config=decode.conf final.mdl HCLG.fst ark:- ark:/dev/null ark,t:-"
    printed = hushmm("recognize", "--model", ours, data / "test").stdout
    heard = {key: words for key, *words in map(str.split, printed.splitlines())}
    assert in_words(kaldi(decoding, tmp_path), tmp_path) == heard
    assert error_rate(count_errors(read_transcripts(data / "test/text"), heard)) < 20


def test_kaldi_decodes_noise_far_better_with_its_model_compensated(tiny, tmp_path):
    peer, data = KaldiDigits(tmp_path, normalise=False), tiny / "data/tiny"
    peer.train(data / "train", gaussians=250, passes=8)
    arguments = [
        "--sample-frequency=8000",
        tmp_path / "final.mdl",
        data / "background/test_car_6",
        tmp_path / "noisy.mdl",
    ]
    run("steps/compensate_kaldi_model.py", "--use-energy=false", *arguments)
    references = read_transcripts(data / "test/text")
    before, after = (
        error_rate(count_errors(references, peer.decode(data / "test_car_6", model=m)))
        for m in ("final.mdl", "noisy.mdl")
    )
    assert after < before / 4

    assert "energy in place of C0" in run("steps/compensate_kaldi_model.py", *arguments, ok=False).stderr
    assert (
        "LDA"
        in run("steps/compensate_kaldi_model.py", "--use-energy=false", "--num-ceps=12", *arguments, ok=False).stderr
    )
    KaldiDigits(tmp_path).train(data / "test", gaussians=123, passes=3)
    assert (
        "mean-normalised" in run("steps/compensate_kaldi_model.py", "--use-energy=false", *arguments, ok=False).stderr
    )


def test_the_enhancer_as_a_wav_scp_pipe(tiny, tmp_path):
    wav = next((tiny / "data/tiny/test_car_6/wav").iterdir())
    (tmp_path / "wav.scp").write_text(f"a {wav}\nb hushmm enhance '{wav}' - |\n")
    found = dict(read_table(f"ark:compute-mfcc-feats --sample-frequency=8000 scp:{tmp_path}/wav.scp ark:- |", MATRIX))
    assert found["a"].shape == found["b"].shape
    assert found["b"][:20, 0].mean() < found["a"][:20, 0].mean() - 3
