"""Making and inspecting media files with PyAV alone."""

import io
from fractions import Fraction

import av
import numpy as np

from hushmm.io.media.reader import open_sound


class Pipe:
    """A file that cannot seek, so that a muxer cannot go back to fill in lengths."""

    def __init__(self):
        self.data = b""

    def write(self, data):
        self.data += data


def picture():
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = 64, 64, "rgb24"
    pixels = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    return bytes(encoder.encode(av.VideoFrame.from_ndarray(pixels))[0])


def encode(samples, rate, muxer, codec, *, piped=False, bit_rate=0, tags=None, cover=False, video="", delay=0, gap=0):
    """The bytes of a file. The sound starts `delay` seconds after the video, and skips `gap` seconds halfway."""
    file = Pipe() if piped else io.BytesIO()
    with av.open(file, "w", muxer) as output:
        output.metadata.update(tags or {})
        film = video and output.add_stream(video, 10, width=64, height=48)
        track = output.add_stream(codec, rate, layout="mono")
        track.codec_context.bit_rate = bit_rate or 64000
        if cover:
            still = output.add_stream("png", width=64, height=64, pix_fmt="rgb24")
            still.disposition, packet = av.stream.Disposition.attached_pic, av.Packet(picture())
            packet.stream, packet.pts, packet.dts = still, 0, 0
            output.mux(packet)
        for number in range(10 * len(samples) // rate if video else 0):
            output.mux(film.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), 5 * number % 256, np.uint8))))
        output.mux(film.encode(None) if video else [])
        frame = av.AudioFrame.from_ndarray(samples.astype("f")[None], "flt", "mono")
        frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(delay * rate)
        packets = track.encode(frame) + track.encode(None)
        for packet in packets[len(packets) // 2 :]:
            packet.pts = packet.dts = packet.pts + round(gap / packet.time_base)
        output.mux(packets)
    return file.data if piped else file.getvalue()


def samples_of(source):
    with open_sound(source) as sound:
        return sound.read()


def packets_of(path, kind):
    with av.open(str(path)) as container:
        return [
            (bytes(p), p.pts and round(float(p.pts * p.time_base), 3)) for p in container.demux(**{kind: 0}) if p.size
        ]


def onset(path):
    """When the first loud sample plays, in seconds on the file's clock."""
    with av.open(str(path)) as container:
        for frame in container.decode(audio=0):
            if len(loud := np.flatnonzero(np.abs(frame.to_ndarray()[0]) > 0.05)):
                return frame.time + loud[0] / frame.rate
