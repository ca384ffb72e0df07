import functools
import http.server
import shutil
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy.io import savemat

import download
from helpers import hiss
from hushmm.base import InputError
from hushmm.signal.noises import coloured_noise


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server, which every download points at. Yields the folder that it serves."""
    served = tmp_path / "served"
    (served / "good").mkdir(parents=True)
    soundfile.write(served / "good/0_a_0.wav", hiss(100, -20), 8000)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        local = {
            name: d._replace(url=f"http://127.0.0.1:{running.server_port}/{d.archive}")
            for name, d in download.DOWNLOADS.items()
        }
        local["fsdd"] = local["fsdd"]._replace(
            unpack=download.zipped_corpus("recordings", download.samples_digest(served / "good"))
        )
        monkeypatch.setattr(download, "DOWNLOADS", local)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        running.shutdown()


@pytest.mark.parametrize("name", ["0_a_0", "1_b_1"])
def test_a_corpus_is_verified_and_unpacked_inside_its_folder(server, tmp_path, name):
    with zipfile.ZipFile(server / "fsdd.zip", "w") as archive:
        archive.write(server / "good/0_a_0.wav", f"top/recordings/{name}.wav")
        archive.writestr("../../../escaped", "x")
    if name == "0_a_0":
        download.main(tmp_path / "corpora", "fsdd/recordings")
    else:
        with pytest.raises(InputError, match="not the expected corpus"):
            download.main(tmp_path / "corpora", "fsdd")
    assert (tmp_path / "corpora/fsdd").exists() == (name == "0_a_0")
    assert not list(tmp_path.rglob("escaped"))


def test_a_noise_is_converted_and_known_by_its_spectrum(server, tmp_path):
    for name in ("white", "volvo"):
        savemat(server / f"{name}.mat", {name: (3000 * hiss(235 * 19980, 0)).astype(np.int16)[:, None]})
    download.main(tmp_path, "noisex92/white.wav")
    assert soundfile.info(tmp_path / "noisex92/white.wav").frames == 235 * 8000
    with pytest.raises(InputError, match="spectrum"):
        download.main(tmp_path, "noisex92/volvo.wav")


def test_a_failed_download_says_which_files_go_where(server, tmp_path):
    with pytest.raises(
        InputError, match=f"(?s)--corpora.*an4.zip as {tmp_path}/an4.zip.*f16.mat as {tmp_path}/f16.mat"
    ):
        download.main(tmp_path, "an4", "noisex92/f16.wav")


def test_a_large_download_needs_consent(server, tmp_path):
    with pytest.raises(InputError, match=r"2\.3 GB; to allow it, run: local/download.py --yes"):
        download.main(tmp_path, "noise16k/doing_the_dishes.flac")
    with pytest.raises(InputError, match="cannot fetch"):
        download.main(tmp_path, "noise16k/doing_the_dishes.flac", yes=True)


def test_m109_may_be_cleaner_than_the_copy_that_was_measured(server, tmp_path, rng):
    shape = {100: 0, 280: 4, 560: -3, 1100: -14, 2200: -32, 9000: -60}  # far less treble than 8 bits can hold
    savemat(
        server / "m109.mat", {"m109": (3000 * coloured_noise(235 * 19980, 19980, shape, rng)).astype(np.int16)[:, None]}
    )
    download.main(tmp_path, "noisex92/m109.wav")
    assert soundfile.info(tmp_path / "noisex92/m109.wav").frames == 235 * 8000


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_a_large_corpus_is_known_by_its_number_of_files(server, tmp_path, packing):
    shutil.copytree(server / "good", tmp_path / "tree/top/inner")
    archive = Path(shutil.make_archive(tmp_path / "corpus", packing, tmp_path / "tree"))
    with pytest.raises(InputError, match="1 of the corpus's 2 files"):
        download.install(download.Download("", "", download.subfolder("inner", 2)), archive, tmp_path / "a/b")
    download.install(download.Download("", "", download.subfolder("inner", 1)), archive, tmp_path / "a/b")
    assert [path.name for path in (tmp_path / "a").rglob("*")] == ["b", "0_a_0.wav"]
