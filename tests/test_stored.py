"""What released versions stored. v1/experiment is cut from a run of commit 42ca085 on the demo's synthetic speech."""

import numpy as np
import pytest

from helpers import ROOT, hushmm, run
from hushmm.acoustic.state_network import StateNetwork
from hushmm.enhancement.band_gains import Enhancer
from hushmm.enhancement.denoiser import Denoiser
from hushmm.enhancement.models import CepstralHmms, ComposedHmms
from hushmm.graph.building import DecodingGraph
from hushmm.io import format1
from hushmm.io.conf import read_yaml
from hushmm.io.datadir import read_transcripts
from hushmm.io.models import load_model, save_model
from hushmm.io.objects import MATRIX
from hushmm.io.streams import read_mapping
from hushmm.io.tables import read_table
from hushmm.recognition.recogniser import NoiseMappings, Recogniser
from hushmm.recognition.scoring import count_errors, error_rate

STORED = ROOT / "tests/stored"
KINDS = (*format1.KINDS, CepstralHmms, ComposedHmms, StateNetwork, NoiseMappings, Enhancer, Denoiser)
KINDS += (Recogniser, DecodingGraph)
OLD = STORED / "v1/experiment"
TIED = "--config=conf/decode_tied.conf"


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    return whole == part


@pytest.mark.parametrize("path", sorted(STORED.rglob("model.yaml")), ids=lambda path: str(path.relative_to(STORED)))
def test_stored_models_open_whole(path, tmp_path):
    save_model(tmp_path, load_model(path.parent, *KINDS))
    original = read_yaml(path)
    header = {name: original[name] for name in ("format_version", "checksum")}
    assert contains(read_yaml(tmp_path / "model.yaml") | header, original)
    np.testing.assert_equal(*(dict(read_table(f"ark:{place}/model.ark", MATRIX)) for place in (tmp_path, path.parent)))


@pytest.mark.parametrize(
    ("system", "arguments"),
    [
        (OLD / "baseline", ["--word-penalty=8", OLD / "baseline"]),
        (OLD / "vts", [OLD / "vts"]),
        (OLD / "robust", [OLD / "robust"]),
        (OLD / "sa", [TIED, OLD / "sa"]),
        (OLD / "sat", [TIED, "--unsupervised-passes=3", OLD / "sat"]),
        (OLD / "nn_shared", [TIED, f"--mappings={OLD}/nn_shared", OLD / "sat"]),
        (STORED / "v2/experiment/sat", [STORED / "v2/experiment/sat"]),
    ],
    ids=["baseline", "vts", "robust", "sa", "sat", "nn_shared", "v2"],
)
def test_stored_recognisers_give_the_answers_that_they_gave(tiny, tmp_path, system, arguments):
    answers = read_transcripts(system / "decode_test_car_6/hyp.txt")
    audio = read_mapping(tiny / "data/tiny/test_car_6/wav.scp")
    (tmp_path / "wav.scp").write_text("".join(f"{key} {audio[key]}\n" for key in answers))
    (tmp_path / "utt2spk").write_text("".join(f"{key} {key.split('-')[0]}\n" for key in answers))
    run("steps/decode.py", *arguments, tmp_path, tmp_path / "out")
    changed = error_rate(count_errors(answers, read_transcripts(tmp_path / "out/hyp.txt")))
    # These are in such doubt that a fuller lattice, or a likelier fMLLR transform, changes a few words.
    assert changed <= (15 if system.name in ("sa", "sat") else 0)


def test_an_old_model_can_be_stored_in_the_new_format(tiny, tmp_path):
    run("steps/assemble_system.py", OLD / "robust", tmp_path)
    audio = tiny / "data/tiny/test_car_6"
    assert read_yaml(tmp_path / "model.yaml")["kind"] == "Recogniser"
    new, old = (hushmm("recognize", "--ctm=-", "--model", model, audio).stdout for model in (tmp_path, OLD / "robust"))
    assert new == old != ""


def test_an_old_table_gives_the_comparison_that_it_gave():
    assert (
        'experiment/vts,experiment/baseline,1,-81.67,"[-91.67, -71.67]",0.000'
        in run("utils/compare.py", "--format=csv", OLD).stdout
    )
