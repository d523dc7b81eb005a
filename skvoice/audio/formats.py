"""One reader for each kind of file. Each refuses an over-long file from its header."""

import re
from pathlib import Path

import numpy as np
import soundfile

from .recording import AudioError, Recording, refuse_overlong

SUFFIXES = frozenset(
    {".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".aifc", ".m4a"}
    | {".nsp", ".egg", ".hea", ".sph", ".nist"}
)

_TRUNCATED = "the file is truncated: it holds less audio than its header declares"
_UNKNOWN_LENGTH = 2**63 - 1
# A recorder that streams cannot know the size, and writes about 2 or 4 GiB instead.
_PLACEHOLDER_SIZES = (range(0x7F000000, 0x80001000), range(0xFFFFF000, 2**32))


def files_of(path: Path) -> list[Path]:
    """The files that hold a recording: itself, or a WFDB record's header and signals."""
    header = _wfdb_header(path)
    if header is None:
        return [path]
    import wfdb

    names = {signal.file_name for signal in wfdb.read_header(header).signals}
    return [header, *(header.with_name(name) for name in sorted(names))]


def decode(path: Path) -> Recording:
    """Every channel of a file. The content decides the format, since suffixes often lie."""
    if header := _wfdb_header(path):
        return _read_wfdb(header)
    with path.open("rb") as file:
        start = file.read(1024)
    if not start:
        raise AudioError("the file is empty")
    if start.startswith(b"FORMDS16"):
        return _read_nsp(path)
    if start[4:8] == b"ftyp":
        return _read_mp4(path)
    return _read_sndfile(path, start)


def declared_seconds(path: Path) -> float:
    """The length that the header states, or 0 for a format that libsndfile does not know."""
    try:
        return float(soundfile.info(path).duration)
    except soundfile.LibsndfileError:
        return 0.0


def _wfdb_header(path: Path) -> Path | None:
    if path.suffix not in (".hea", ".dat", "") or not path.name:
        return None
    header = path.with_suffix(".hea").absolute()
    return header if header.is_file() else None


def _read_sndfile(path: Path, start: bytes) -> Recording:
    with path.open("rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
        if file.frames == _UNKNOWN_LENGTH:
            raise AudioError("the file is truncated or unfinished: it does not state its length")
        refuse_overlong(file.frames / file.samplerate)
        if _is_cut_short(file, start):
            raise AudioError(_TRUNCATED)
        samples = file.read(file.frames, always_2d=True)
        # Without a Xing or Info tag, the length of an MP3 is only an estimate.
        exact = file.format != "MP3" or b"Xing" in start or b"Info" in start
        if exact and len(samples) < file.frames:
            raise AudioError(_TRUNCATED)
        return Recording(samples, file.samplerate)


def _is_cut_short(file: soundfile.SoundFile, start: bytes) -> bool:
    """libsndfile reads what is left of a cut file, and owns up only in its log."""
    log = file.extra_info
    if sizes := re.search(r"(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", log):
        declared, found = map(int, sizes.groups())
        return declared > found + 1 and not any(declared in span for span in _PLACEHOLDER_SIZES)
    if count := re.search(rb"\ANIST_1A.*sample_count -i (\d+)", start, re.DOTALL):
        return int(count[1]) > file.frames
    if sizes := re.search(r"Length : (\d+)\nRF64.*Riff size : (\d+)", log, re.DOTALL):
        return int(sizes[2]) > int(sizes[1])
    return "lacks an end-of-stream" in log or "without an End-Of-Stream" in log


def _read_nsp(path: Path) -> Recording:
    import nspfile

    header = nspfile.read(path, just_header=True)
    refuse_overlong(header["length"] / header["rate"])
    if path.stat().st_size < 2 * header["length"]:
        raise AudioError(_TRUNCATED)
    rate, samples = nspfile.read(path)
    if len(samples) < header["length"]:
        raise AudioError(_TRUNCATED)
    return Recording(samples, rate)


def _read_wfdb(header: Path) -> Recording:
    import wfdb

    declared = wfdb.read_header(header)
    refuse_overlong((declared.n_frames or 0) / declared.fs)
    return Recording(wfdb.read_record(header, layout="uniform").signals.values, declared.fs)


def _read_mp4(path: Path) -> Recording:
    import av

    with path.open("rb") as file, av.open(file, "r", format="mp4") as container:
        if not container.streams.audio:
            raise AudioError("the file has no audio track")
        stream = container.streams.audio[0]
        seconds = float((stream.duration or 0) * (stream.time_base or 0))
        refuse_overlong(seconds)
        to_planar_float = av.AudioResampler(format="fltp")
        blocks = [
            block.to_ndarray()
            for packed in container.decode(stream)
            for block in to_planar_float.resample(packed)
        ]
        recording = Recording(np.hstack(blocks).T, stream.rate)
    if recording.duration < seconds - 4096 / recording.rate:  # Less the codec's own padding.
        raise AudioError(_TRUNCATED)
    return recording
