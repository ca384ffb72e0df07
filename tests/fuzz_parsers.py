"""Feed damaged copies of valid files to every parser of ours, under a memory cap. Only InputError may come out."""

import random
import resource
import sys
from pathlib import Path

import numpy as np

from hushmm.base import InputError
from hushmm.hmm.ergodic import HmmOptions
from hushmm.hmm.estimation import flat_mixtures
from hushmm.io.audio import WAVE, Audio
from hushmm.io.conf import apply_settings, read_conf
from hushmm.io.kaldi_model import KaldiModel, read_kaldi_model, write_kaldi_model
from hushmm.io.language import read_arpa, read_lexicon
from hushmm.io.objects import INT_VECTOR, MATRIX, POSTERIOR, VECTOR, Posterior
from hushmm.io.tables import read_table
from hushmm.io.validation import find_faults

folder, rng = Path(sys.argv[1]), random.Random(0)
path, matrix = folder / "segments", np.eye(3, dtype="f")
(folder / "wav.scp").write_text("r a.wav\n")
(folder / "m.ark").write_bytes(MATRIX.write(matrix, True))


def table(codec, kind="ark"):
    return lambda: list(read_table(f"{kind}:{path}", codec))


objects = [
    (MATRIX, matrix),
    (VECTOR, matrix[0]),
    (INT_VECTOR, np.arange(3)),
    (POSTERIOR, Posterior.from_dense(matrix)),
    (WAVE, Audio(matrix[0], 8000)),
]
cases = [(b"u " + codec.write(value, binary), table(codec)) for codec, value in objects for binary in (True, False)]
cases += [
    (b"u \0BCM2 " + np.array([0, 1], "f").tobytes() + np.array([2, 2], "i4").tobytes() + bytes(8), table(MATRIX)),
    (f"u {folder}/m.ark:0[0:1,1:2]\n".encode(), table(MATRIX, "scp")),
    (b"--num-states=3 # x\n--silence-state\n", lambda: apply_settings(HmmOptions(), read_conf(path))),
    (
        b"\\data\\\nngram 1=2\nngram 2=1\n\\1-grams:\n-1 a -1\n-1 b\n\\2-grams:\n-1 a b\n\\end\\\n",
        lambda: read_arpa(path),
    ),
    (b"a AH\na(2) EY\n", lambda: read_lexicon(path)),
    (b"u r 0 1.5\nv r 1 -1 0\n", lambda: list(find_faults(folder, ordered=True))),
]
for head in (b"\0B</TransitionModel>", b"</TransitionModel>"):
    write_kaldi_model(str(path), KaldiModel(head, flat_mixtures(2, np.zeros(2), np.ones(2))))
    cases.append((path.read_bytes(), lambda: read_kaldi_model(str(path))))

resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
refused = 0
for valid, parse in cases:
    path.write_bytes(valid)
    parse()
    for _ in range(400):
        data = bytearray(valid)
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(data) + 1)
            insert = rng.choice(
                [
                    b"",
                    rng.randbytes(1),
                    b"\xff\xff\xff\x7f",
                    b"\xff\xff\xff\x1f",
                    b"\0",
                    b"9" * 30,
                    b" ",
                    b"\n",
                    b"-",
                    b"nan",
                ]
            )
            data[place : place + rng.choice([0, 1, len(insert), 999])] = insert
        path.write_bytes(data.replace(b"|", b"!"))  # never make a command of it
        try:
            parse()
        except InputError:
            refused += 1
        except BaseException:
            print(bytes(data))
            raise
print(refused)
