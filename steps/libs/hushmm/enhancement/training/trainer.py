"""The training loop: fresh mixtures for every step, and checkpoints that resume."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from hushmm.base import Array, InputError
from hushmm.enhancement.bands import MODEL_RATE
from hushmm.enhancement.training.muon import Muon
from hushmm.enhancement.training.objective import Batch, error, estimate, noisy_spectra
from hushmm.enhancement.training.schedule import Schedule
from hushmm.enhancement.training.unet import UNet
from hushmm.mixer.mixtures import Conditions, Mixer
from hushmm.mixer.soundscape import Sources
from hushmm.mixer.voices import conversation
from hushmm.parallel import core_count
from hushmm.signal.mixing import seeded

EXAMPLE_SAMPLES = 255 * 256  # 256 frames, or 4 s
CONDITIONS = Conditions(
    snrs=(-6, 21),
    faint_share=0.08,
    clean_share=0.04,
    speechless_share=0.015,
    room_share=0.2,
    telephone_share=0.16,
    narrow_share=0.17,
    noise_jump_share=0.08,
    edit_share=0.04,
    channel_db=3,
    drift_db=4,
    sources=Sources(
        hiss=12, knocks=6, hum=4, whine=3, music=4, babble=17, recording=42, steadied=8, ambience=8, variety=1
    ),
)
_REUSE_GAP = 50  # steps before an example is heard again
_REPORT_SECONDS = 60


class Examples(Dataset[Batch]):
    """The new mixtures of each step. They depend on the step alone, not on which worker draws them."""

    def __init__(self, speech: Sequence[Array], noises: Sequence[Array], schedule: Schedule) -> None:
        self._speech = speech
        self._schedule = schedule
        self._mixer = Mixer(MODEL_RATE, CONDITIONS, noises, speech)

    def __getitem__(self, step: int) -> Batch:
        rng = seeded(self._schedule.seed, step)
        count = -(-self._schedule.batch_size // self._schedule.reuse)
        mixtures = [self._mixer(conversation(self._speech, EXAMPLE_SAMPLES, rng), rng) for _ in range(count)]
        return Batch(*(torch.from_numpy(np.array(part, np.float32)) for part in zip(*mixtures, strict=True)))


def _batches(examples: Examples, steps: range, reuse: int, device: torch.device) -> Iterator[Batch]:
    on_gpu = device.type == "cuda"
    workers = max(core_count() - 2, 1) if on_gpu else 0
    recent: deque[Batch] = deque(maxlen=_REUSE_GAP * (reuse - 1) + 1)
    for fresh in DataLoader(examples, batch_size=None, sampler=steps, num_workers=workers, pin_memory=on_gpu):
        recent.appendleft(Batch(*(part.to(device, non_blocking=True) for part in fresh)))
        heard = (recent[_REUSE_GAP * turn % len(recent)] for turn in range(reuse))
        yield Batch(*map(torch.cat, zip(*heard, strict=True)))


class Trainer:
    def __init__(self, network: UNet, schedule: Schedule) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network.to(self.device)
        self.schedule = schedule
        self.step = 0
        weights, biases = ([module.get_parameter(name) for module in network] for name in ("weight", "bias"))
        self._halved = self.device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()  # elsewhere it is emulated
        muon = Muon(weights, schedule.weight_decay, torch.bfloat16 if self._halved else torch.float32)
        self._optimisers = [muon, torch.optim.Adam(biases, betas=(0.9, 0.99), fused=True)]
        self.forward: Callable[[Tensor], Tensor] = network

    def state(self) -> dict[str, Any]:
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        return {"step": self.step, "network": self.network.state_dict(), "optimisers": optimisers}

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def _outputs(self, inputs: Tensor) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._halved):
            return self.forward(inputs)

    def update(self, batch: Batch) -> Tensor:
        found = estimate(self._outputs, self.network.design.phase, noisy_spectra(batch))
        loss = error(found, batch.target, self.schedule.caution)
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self.schedule.rate_at(self.step)
            optimiser.step()
        self.step += 1
        return loss.detach()

    def run(self, examples: Examples) -> Iterator[float]:
        """Train to the schedule's end. Now and then it yields the mean loss, and can be saved."""
        losses = []
        reported = time.monotonic()
        for batch in _batches(examples, range(self.step, self.schedule.steps), self.schedule.reuse, self.device):
            losses.append(self.update(batch))
            if time.monotonic() > reported + _REPORT_SECONDS or self.step == self.schedule.steps:
                loss = float(torch.stack(losses).mean())
                if not np.isfinite(loss):
                    raise InputError(f"training diverged by step {self.step}; lower --learning-rate")
                yield loss
                losses = []
                reported = time.monotonic()
