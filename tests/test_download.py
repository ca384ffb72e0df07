import functools
import http.server
import threading
import zipfile

import numpy as np
import pytest
import soundfile
from scipy.io import savemat

import download
from helpers import hiss
from hushmm.base import InputError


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
