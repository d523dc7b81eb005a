import struct
import warnings

import av
import numpy as np
import pytest
import scipy.io.wavfile
import soundfile
import wfdb

from skvoice import AudioError, load_audio
from tests.signals import RATE, vowel

VOICE = 0.1 * vowel(seconds=3)
LOSSLESS = [
    ("WAV", "PCM_16", 1e-4),
    ("WAV", "PCM_24", 1e-6),
    ("WAV", "PCM_32", 1e-9),
    ("WAV", "PCM_U8", 1e-2),
    ("WAV", "FLOAT", 1e-7),
    ("WAV", "DOUBLE", 0),
    ("WAV", "ULAW", 2e-2),
    ("RF64", "PCM_16", 1e-4),
    ("FLAC", "PCM_16", 1e-4),
    ("AIFF", "PCM_16", 1e-4),
    ("NIST", "PCM_16", 1e-4),
]


def write_m4a(path):
    with av.open(str(path), "w", format="mp4", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("aac", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(VOICE[None].astype("f4"), format="fltp", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(stream.encode(frame) + stream.encode())


def write_nsp(path):
    samples = np.rint(VOICE * 2**15).astype("<i2")
    header = struct.pack("<20sIIHH", b"Jan 02 10:00:00 2020", RATE, len(samples), 1000, 0xFFFF)
    chunks = b"HEDR" + struct.pack("<I", 32) + header
    chunks += b"SDA_" + struct.pack("<I", samples.nbytes) + samples.tobytes()
    path.write_bytes(b"FORMDS16" + struct.pack("<I", len(chunks)) + chunks)


def write_wfdb(folder, samples=VOICE):
    layout = {"formats": ["32"], "channel_names": ["voice"], "units": ["NU"]}
    wfdb.write_signals(folder / "voice", samples[:, None], fs=RATE, kind="physical", **layout)


def write(path, kind):
    writer = {"M4A": write_m4a, "NSP": write_nsp}.get(kind)
    writer(path) if writer else soundfile.write(path, VOICE, RATE, format=kind)


@pytest.mark.parametrize(("kind", "subtype", "tolerance"), LOSSLESS)
def test_samples_come_back_whatever_the_suffix(tmp_path, kind, subtype, tolerance):
    path = tmp_path / "voix é.RAW"
    soundfile.write(path, VOICE, RATE, subtype, format=kind)
    recording = load_audio(path)
    assert recording.rate == RATE
    np.testing.assert_allclose(recording.samples, VOICE, atol=tolerance, rtol=0)


@pytest.mark.parametrize("kind", ["OGG", "MP3", "M4A", "NSP"])
def test_other_formats_hold_the_voice(tmp_path, kind):
    write(tmp_path / "voice", kind)
    samples = load_audio(tmp_path / "voice").samples
    assert np.corrcoef(samples[: len(VOICE)], VOICE)[0, 1] > 0.99


@pytest.mark.parametrize("name", ["voice.hea", "voice.dat", "voice"])
def test_wfdb_by_any_of_its_names(tmp_path, name):
    write_wfdb(tmp_path)
    np.testing.assert_allclose(load_audio(tmp_path / name).samples, VOICE, atol=1e-6)


@pytest.mark.parametrize("share", [0.5, 0.9])
@pytest.mark.parametrize(
    "kind", ["WAV", "RF64", "FLAC", "AIFF", "NIST", "OGG", "MP3", "M4A", "NSP"]
)
def test_truncated_file_is_refused(tmp_path, kind, share):
    path = tmp_path / "cut"
    write(path, kind)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(AudioError, match="cut: .*truncated"):
        load_audio(path)


def test_truncated_wfdb_is_refused(tmp_path):
    write_wfdb(tmp_path)
    (tmp_path / "voice.dat").write_bytes((tmp_path / "voice.dat").read_bytes()[:40000])
    with pytest.raises(AudioError, match="truncated"):
        load_audio(tmp_path / "voice.hea")


def test_streamed_wav_without_sizes_is_whole(tmp_path):
    path = tmp_path / "stream.wav"
    write(path, "WAV")
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = b"\xff" * 4
    path.write_bytes(content)
    assert len(load_audio(path).samples) == len(VOICE)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "missing"), (b"", "empty"), (b"path,label\n" * 50, "not audio")]
)
def test_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "bad.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(AudioError, match=f"bad.wav: .*{cause}"):
        load_audio(path)


def test_real_encodings_agree_with_scipy(data):
    paths = sorted((data / "formats").glob("*.wav"))
    for path in (path for path in paths if "ulaw" not in path.name):
        with warnings.catch_warnings(action="ignore"):
            rate, expected = scipy.io.wavfile.read(path)
        recording = load_audio(path, channel=0)
        assert recording.rate == rate
        first = expected.reshape(len(expected), -1)[:, 0]
        assert np.corrcoef(recording.samples, first)[0, 1] == pytest.approx(1), path.name
    assert len(paths) > 10


def test_real_nsp_and_wfdb(data):
    assert load_audio(data / "formats" / "1580-a_n.nsp").rate == 50000
    assert load_audio(data / "voiced" / "voice001.hea").duration == 38080 / 8000
