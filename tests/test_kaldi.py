"""Against Kaldi's own binaries."""

import shutil

import numpy as np
import pytest

from helpers import ROOT, need, run
from hushmm.io.datadir import read_transcripts
from hushmm.io.kaldi_model import read_kaldi_model
from hushmm.io.objects import INT_VECTOR, MATRIX, POSTERIOR, VECTOR, WORDS
from hushmm.io.recognisers import load_recogniser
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

    # The tree and the topology fit: Kaldi aligns the transcript with them.
    numbers = {
        line.split()[0].rpartition("_")[0]: line.split()[1]
        for line in (tmp_path / "phones.txt").read_text().splitlines()
    }
    phones = [numbers[word] for word in read_transcripts(tiny / "data/tiny/test/text")[key]]
    kaldi(
        "fstcompile | fstarcsort --sort_type=olabel > L.fst",
        tmp_path,
        "0 0 1 0\n" + "".join(f"0 0 {n} {n}\n" for n in range(2, 12)) + "0\n",
    )
    kaldi("compile-train-graphs tree noisy.mdl L.fst ark:- ark:graphs", tmp_path, f"{key} {' '.join(phones)}\n")
    aligned = kaldi(
        "gmm-align-compiled --beam=500 noisy.mdl ark:graphs ark:feats ark:- | ali-to-phones noisy.mdl ark:- ark,t:-",
        tmp_path,
    )
    assert [phone for phone in aligned.split()[1:] if phone != "1"] == phones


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
