"""The process that transcribes one recording. Arguments: a folder for its files, then the models to try."""

import base64
import io
import json
import sys
from pathlib import Path

import av
import numpy as np
from faster_whisper import WhisperModel
from numpy.typing import NDArray

from bot.core.codec import dump
from bot.core.errors import KalaError
from bot.core.messages import Json
from bot.locale import Text, msg
from bot.models.local.hub import WHISPER, fetch, load_first
from bot.models.local.process import Pipe
from bot.models.local.whisper_weights import converted

MAX_MINUTES = 30
RATE = 16_000
MEMORY_PER_BYTE = 2.5
SURE_OF_LANGUAGE = 0.8
FORMATS = "ogg,mp3,wav,flac,aac,amr,mov,matroska"
"""Only formats that hold their own sound: a playlist would make FFmpeg open other files and addresses."""

Samples = NDArray[np.float32]


def decode(audio: bytes) -> Samples:
    pieces, length = [], 0
    resampler = av.AudioResampler(format="s16", layout="mono", rate=RATE)
    try:
        with av.open(io.BytesIO(audio), "r", options={"format_whitelist": FORMATS}, metadata_errors="ignore") as file:
            for frame in file.decode(audio=0):
                for resampled in resampler.resample(frame):
                    pieces.append(resampled.to_ndarray()[0])
                    length += resampled.samples
                if length > MAX_MINUTES * 60 * RATE:
                    raise KalaError(
                        msg(
                            "The recording is longer than {limit} minutes. Send it in shorter parts.", limit=MAX_MINUTES
                        )
                    )
        return np.concatenate(pieces).astype(np.float32) / np.float32(2**15)
    except (av.FFmpegError, IndexError, ValueError):
        raise KalaError(msg("The recording is damaged, or is not audio that Kala can read. Record it again.")) from None


def transcribe(model: WhisperModel, samples: Samples, likely: str | None) -> str:
    """People speak other languages than they write, so the likely language counts only when Whisper is unsure."""
    options = {"beam_size": 2, "vad_filter": True, "condition_on_previous_text": False}
    segments, heard = model.transcribe(samples, **options)
    if heard.language_probability < SURE_OF_LANGUAGE and likely in model.supported_languages:
        segments, _ = model.transcribe(samples, language=likely, **options)
    return "".join(segment.text for segment in segments)


def answer(asked: Json, folder: Path, sources: list[str]) -> Json:
    def load(source: str) -> WhisperModel:
        weights = fetch(source, WHISPER, MEMORY_PER_BYTE)
        return WhisperModel(str(converted(weights, folder)), device="cpu", compute_type="int8")

    try:
        samples = decode(base64.b64decode(asked["audio"]))
    except KalaError as error:
        return {"bad_audio": dump(Text, error.message)}
    try:
        _, model = load_first(sources, load, folder)
    except KalaError as error:
        return {"problem": str(error)}
    return {"text": transcribe(model, samples, asked["language"])}


if __name__ == "__main__":
    Pipe().send(answer(json.loads(sys.stdin.readline()), Path(sys.argv[1]), sys.argv[2:]))
