"""Training the denoiser. It needs the extra `train`."""

import importlib.util
import io

import numpy as np
import pytest
import soundfile

import hushmm as library
from helpers import ROOT, hiss, hushmm, need, refusal, speech
from hushmm.base import InputError
from hushmm.enhancement.bands import WINDOW_POWER, framing_at
from hushmm.enhancement.denoiser import Denoiser
from hushmm.enhancement.design import Design, reach_of
from hushmm.enhancement.filtering import BINS, filter_of, filtered, network_inputs
from hushmm.enhancement.training.schedule import Schedule
from hushmm.io.loading import load_enhancer
from hushmm.signal.mixing import level_db
from hushmm.signal.stft import stft

CLEAN = speech(16000, 10)
NOISY = CLEAN + hiss(len(CLEAN), -31)
SMALL = Design(positions=16, outer_width=8, inner_blocks=2, inner_width=8, squeezed_width=2, wide_units=8)


@pytest.fixture
def torch():
    need(importlib.util.find_spec("torch") and importlib.util.find_spec("onnx"), "PyTorch: utils/setup.sh train")
    import torch

    torch.manual_seed(0)
    return torch


@pytest.fixture
def spectra():
    return stft(NOISY, framing_at(16000), WINDOW_POWER)[:256, :BINS]


def test_training_and_enhancing_see_and_filter_alike(torch, spectra, rng):
    outputs = rng.standard_normal((6, 256, 128), np.float32)
    np.testing.assert_allclose(
        network_inputs(torch.tensor(spectra), True, torch), network_inputs(spectra, True, np), atol=1e-3
    )
    in_torch = filtered(torch.tensor(spectra), *filter_of(torch.tensor(outputs), torch), torch)
    np.testing.assert_allclose(in_torch, filtered(spectra, *filter_of(outputs, np), np), atol=1e-4)


def test_the_transform_of_the_loss_is_undone_exactly(torch):
    from hushmm.enhancement.training.objective import analysed, synthesised

    samples = torch.tensor(CLEAN[None, : 255 * 256])
    assert level_db((synthesised(analysed(samples)) - samples).numpy()) < -85


def test_an_output_depends_on_the_stated_frames_and_no_more(torch):
    from hushmm.enhancement.training.unet import UNet

    inputs = torch.randn(1, 6, 128, 128, requires_grad=True)
    UNet(SMALL)(inputs)[:, :, 64:66].square().sum().backward()
    frames = np.flatnonzero(inputs.grad.abs().sum(dim=(0, 1, 3)))
    assert 64 - reach_of(SMALL) - 1 <= frames[0] <= 64 - reach_of(SMALL) + 1
    assert frames[-1] <= 65 + reach_of(SMALL) + 1


def test_muon_sets_the_singular_values_near_one(torch):
    from hushmm.enhancement.training.muon import orthogonalised

    matrices = torch.randn(3, 40, 12)
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalised(matrices) - left @ right, 2).max() < 0.35


@pytest.mark.parametrize("name", ["default", "fast"])
def test_the_8_bit_graph_is_the_network_that_training_restores(torch, spectra, name):
    from hushmm.enhancement.training.export import calibrate, export, restore

    model = load_enhancer(name)
    network, inputs = (
        restore(model.design, model.network),
        network_inputs(torch.tensor(spectra)[None], model.design.phase, torch),
    )
    exact = filter_of(network(inputs).detach().numpy()[0], np)[0]
    for graph in (model.network, export(network, calibrate(network, [inputs]))):
        gains, _ = Denoiser(model.design, graph, model.speech).filter(spectra, slice(0, 256))
        assert np.abs(gains - exact).mean() < 0.02 < exact.std() / 5


def test_a_stopped_run_goes_on_to_the_same_model(torch, monkeypatch):
    from hushmm.enhancement.training import denoiser, trainer

    monkeypatch.setattr(trainer, "_REPORT_SECONDS", 0)
    monkeypatch.setattr(denoiser, "finish", lambda network, *_: network.state_dict())
    arguments, checkpoints = ([CLEAN], [], SMALL, Schedule(steps=4, batch_size=1)), []
    whole = denoiser.train_denoiser(*arguments, None, checkpoints.append, print)
    assert torch.load(io.BytesIO(checkpoints[1]))["step"] == 2
    resumed = denoiser.train_denoiser(*arguments, checkpoints[1], checkpoints.append, print)
    assert len(checkpoints) == 6
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    with pytest.raises(InputError, match="other data or options"):
        denoiser.train_denoiser([CLEAN], [], SMALL, Schedule(steps=5), checkpoints[1], checkpoints.append, print)


@pytest.fixture
def clean(tmp_path):
    soundfile.write(tmp_path / "clean.wav", CLEAN, 16000)
    return tmp_path / "clean.wav"


def test_a_new_network_learns_to_remove_noise(torch, clean, tmp_path):
    size = [
        "--phase=false",
        "--positions=16",
        "--outer-blocks=0",
        "--outer-width=16",
        "--inner-blocks=1",
        "--inner-width=16",
    ]
    hushmm(
        "train",
        "--from-scratch",
        *size,
        "--steps=150",
        "--batch-size=2",
        "--learning-rate=0.01",
        clean,
        tmp_path / "model",
    )
    assert level_db(library.enhance(NOISY, 16000, model=tmp_path / "model") - CLEAN) < -36


def test_the_built_in_model_adapts_to_the_users_audio(torch, clean, tmp_path):
    soundfile.write(tmp_path / "noise.wav", hiss(16000, -20), 8000)
    hushmm("train", "--steps=3", "--noise", tmp_path / "noise.wav", clean, tmp_path / "model")
    assert sorted(path.name for path in (tmp_path / "model").iterdir()) == ["model.ark", "model.yaml", "network.onnx"]
    assert level_db(library.enhance(NOISY, 16000, model=tmp_path / "model") - CLEAN) < -40
    assert "already holds a model" in refusal("train", clean, tmp_path / "model")
    assert "is an input" in refusal("train", "--overwrite", "--start", tmp_path / "model", clean, tmp_path / "model")


def test_what_cannot_be_trained_on_is_refused(clean, tmp_path):
    soundfile.write(tmp_path / "empty.wav", CLEAN[:0], 16000)
    assert (
        "holds no sound" in hushmm("train", "--noise", tmp_path / "empty.wav", clean, tmp_path / "m", ok=False).stderr
    )
    assert "at least 5 s" in hushmm("train", tmp_path / "empty.wav", tmp_path / "m", ok=False).stderr
    assert "leave out --start" in refusal("train", "--start", ROOT / "tests/stored/v1/Enhancer", clean, tmp_path / "m")
    assert not (tmp_path / "m").exists()
