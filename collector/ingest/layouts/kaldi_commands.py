"""Understands a wav.scp command that only decodes, resamples or picks a channel. It is never run.

Our own decoder does the same work. Every word must be known, since any other may change the sound.
"""

import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from collector.ingest.layouts.folder import Unusable

_SILENCED = re.compile(r"\s2> ?/dev/null")
_PIPED_IN = ("-", "pipe:", "pipe:0", "/dev/stdin")
_PIPED_OUT = ("-", "pipe:", "pipe:1", "/dev/stdout")
_RATE, _NUMBER = r"\d+(\.\d+)?[kK]?", r"[1-9]|1[0-6]"
_BOTH_SIDES = r"-|1[,-]2"

# Each program's options, with the pattern of their values. None is for an option that takes none.
Options = Mapping[str, str | None]
_SOX_ANYWHERE: Options = {
    "-t|--type": "wav|wavpcm|flac|mp3|ogg|vorbis|opus|sph|nist|sox|aiff?|au|amr-[nw]b",
    r"-V\d?|-[qRDG]|--no-dither|--no-show-progress|--ignore-length|--guard": None,
}
_SOX_OUTPUT: Options = {
    **_SOX_ANYWHERE,
    "-r|--rate": _RATE,
    "-c|--channels": _NUMBER,
    "-b|--bits": "16|24|32",
    "-e|--encoding": "signed(-integer)?|float(ing-point)?",
    "--endian": "little|big",
    "-[sL2]": None,
}
_SOX_EFFECTS = {
    "rate": rf"(-[qlmhvsMILa] ?)*({_RATE})?",
    "downsample": r"\d*",
    "upsample": r"\d*",
    "dither": "(-[sSa])?",
    "channels": _NUMBER,
    "remix": f"{_NUMBER}|{_BOTH_SIDES}",
}
_FFMPEG_INPUT: Options = {
    "-f": "wav|flac|mp3|ogg|nistsphere|sox",
    "-v|-loglevel|-threads": r"[\w+]+",
    "-nostdin|-nostats|-hide_banner|-y|-vn|-bitexact": None,
}
_PAN = r"pan=(?:mono|1c)\|(?:c0|FC) ?= ?(?:c(\d)|F([LR]))"
_FFMPEG_OUTPUT: Options = {
    **_FFMPEG_INPUT,
    "-ar|-ab|-b:a": _RATE,
    "-ac": _NUMBER,
    "-acodec|-c:a|-codec:a": "pcm_(s16|s24|s32|f32)le|flac",
    "-sample_fmt": "s16|s32|flt",
    "-map": "0:a(:0)?",
    "-map_metadata": "-1",
    "-map_channel": r"0\.0\.\d",
    "-af|-filter:a": rf"aresample=\d+|{_PAN}",
}
_SPH2PIPE: Options = {"-f": "wav|rif|sph|au|aif|mac", "-c": "[12]", "-p": None}
_FLAC: Options = {"-[cdsfF]+|--decode|--stdout|--silent|--totally-silent|--force": None}


@dataclass
class Sound:
    """What comes out of a command."""

    file: str = ""
    channel: int | None = None  # The one that was picked, from 0.
    is_mono: bool = False  # By picking or by mixing.

    def read(self, inputs: list[str]) -> None:
        """Take a program's input: a file for the first of a pipe, and the pipe for the others."""
        if len(inputs) > 1:
            raise Unusable(f"it joins {inputs[0]} and {inputs[1]}")
        is_piped = not any(inputs) or inputs[0] in _PIPED_IN
        if is_piped and not self.file:
            raise Unusable("it names no audio file")
        if self.file and not is_piped:
            raise Unusable(f"it reads both {self.file} and {inputs[0]}")
        self.file = self.file or inputs[0]

    def pick(self, channel: int) -> None:
        if not self.is_mono:
            self.channel, self.is_mono = channel, True
        elif channel:
            raise Unusable("it picks a channel that an earlier step has dropped")


def understand(command: str) -> Sound:
    """Return the file and channel that a command ending in | gives. Raise Unusable with why not."""
    words = shlex.shlex(_SILENCED.sub("", command), posix=True, punctuation_chars=True)
    words.whitespace_split, words.commenters = True, ""
    sound, step = Sound(), list[str]()
    try:
        for word in words:
            if word == "|" and step:
                _follow(sound, *step)
                step = []
            elif not word.strip(words.punctuation_chars) or "`" in word:
                raise Unusable(f'"{word}" is for a shell')
            else:
                step.append(word)
    except ValueError:
        raise Unusable("a quote is not closed") from None
    if step:
        raise Unusable("its last | is not a pipe")
    return sound


def _follow(sound: Sound, program: str, *arguments: str) -> None:
    name = posixpath.basename(program)
    if name not in PROGRAMS:
        raise Unusable(f"{name} is not one of {', '.join(PROGRAMS)}")
    PROGRAMS[name](sound, list(arguments))


def _parse(words: list[str], known: Options) -> tuple[dict[str, str], list[str]]:
    """Split a program's words into its options and its files, refusing an unknown option."""
    options, files, rest = dict[str, str](), [], iter(words)
    while file := _next_file(rest, known, options):
        files.append(file)
    return options, files


def _next_file(words: Iterator[str], known: Options, options: dict[str, str]) -> str:
    """Read words into `options` up to a file's name, and return that, or "" at their end."""
    for word in words:
        if word == "-" or not word.startswith("-"):
            return word
        options.update([_option(word, words, known)])
    return ""


def _option(word: str, rest: Iterator[str], known: Options) -> tuple[str, str]:
    """Return an option's first name and its value, which may be joined to it."""
    for names, values in known.items():
        if re.fullmatch(names, word):
            value = "" if values is None else next(rest, "")
            if re.fullmatch(values or "", value):
                return names.partition("|")[0], value
            raise _may_change(word, value)
    for names, values in known.items():
        if values and (joined := re.fullmatch(f"(?:{names})=?({values})", word)):
            return names.partition("|")[0], joined[1]
    raise _may_change(word)


def _may_change(*words: str) -> Unusable:
    return Unusable(f'"{" ".join(words)}" may change the sound')


def _cat(sound: Sound, words: list[str]) -> None:
    sound.read(_parse(words, {})[1])


def _flac(sound: Sound, words: list[str]) -> None:
    sound.read(_parse(words, _FLAC)[1])


def _sph2pipe(sound: Sound, words: list[str]) -> None:
    options, files = _parse(words, _SPH2PIPE)
    sound.read(files)
    if "-c" in options:
        sound.pick(int(options["-c"]) - 1)


def _sox(sound: Sound, words: list[str]) -> None:
    """Follow `sox [options] INPUT [options] - [effects]`."""
    options, rest = dict[str, str](), ("-" if word == "-p" else word for word in words)
    # Before the input, a rate or a width overrides the file's own, which changes the sound.
    sound.read([_next_file(rest, _SOX_ANYWHERE, options)])
    if _next_file(rest, _SOX_OUTPUT, options) not in _PIPED_OUT:
        raise Unusable("sox does not send one file to the pipe")
    effects: list[list[str]] = []
    for word in rest:
        if not effects or word[:1].isalpha():
            effects.append([])
        effects[-1].append(word)
    for name, *values in effects:
        value = " ".join(values)
        if name not in _SOX_EFFECTS or not re.fullmatch(_SOX_EFFECTS[name], value):
            raise _may_change(name, *values)
        if name == "remix" and value.isdecimal():
            sound.pick(int(value) - 1)
        sound.is_mono |= name == "remix" or (name, value) == ("channels", "1")
    sound.is_mono |= options.get("-c") == "1"


def _ffmpeg(sound: Sound, words: list[str]) -> None:
    if words.count("-i") != 1 or words[-1] == "-i":
        raise Unusable("ffmpeg needs exactly one input")
    at = words.index("-i")
    sound.read([*_parse(words[:at], _FFMPEG_INPUT)[1], words[at + 1]])
    options, outputs = _parse(words[at + 2 :], _FFMPEG_OUTPUT)
    if len(outputs) != 1 or outputs[0] not in _PIPED_OUT:
        raise Unusable("ffmpeg does not write to the pipe alone")
    if words.count("-map_channel") > 1:
        raise _may_change("-map_channel", "twice")
    if "-map_channel" in options:
        sound.pick(int(options["-map_channel"][-1]))
    if pan := re.fullmatch(_PAN, options.get("-af", "")):
        sound.pick(int(pan[1]) if pan[1] else "LR".index(pan[2]))
    sound.is_mono |= options.get("-ac") == "1"


PROGRAMS: dict[str, Callable[[Sound, list[str]], None]] = {
    "sox": _sox,
    "ffmpeg": _ffmpeg,
    "sph2pipe": _sph2pipe,
    "flac": _flac,
    "cat": _cat,
}
