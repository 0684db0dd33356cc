"""Loops and single notes with ground-truth labels, rendered from Debian's soundfonts.

This requires the Debian packages fluidsynth, fluid-soundfont-gm, timgm6mb-soundfont and
musescore-general-soundfont-small. Each output directory gets a ``labels.csv``.

A pattern is a list of (step, length in steps, MIDI note), where a step is a sixteenth note.
"""

import csv
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import batched
from pathlib import Path

import mido
import numpy as np
import soundfile

from sonomap.audio.descriptors import NOTES

SAMPLE_RATE = 44_100
SOUNDFONTS = frozendict(
    fluid="/usr/share/sounds/sf2/FluidR3_GM.sf2",
    tim="/usr/share/sounds/sf2/TimGM6mb.sf2",
    musescore="/usr/share/sounds/sf3/MuseScore_General_Lite.sf3",
)
# The seven classes of Dupont et al. (2013), as General MIDI programs and the lowest tonic.
INSTRUMENTS = frozendict(
    brass=([56, 57, 59, 60, 61], 52),
    drums=([0, 8, 16, 24, 25, 32], None),
    vocals=([52, 53, 54], 53),
    percussion=([0], None),
    electric_bass=([33, 34, 35, 36, 37], 28),
    acoustic_guitar=([24, 25], 43),
    electric_guitar=([26, 27, 28, 29, 30], 43),
)
PROGRAM_FAMILIES = (
    "piano mallet organ guitar bass strings ensemble brass reed pipe lead pad effect ethnic".split()
)
PROGRAMS_PER_FAMILY = 8
SCALES = frozendict(major=[0, 2, 4, 5, 7, 9, 11], minor=[0, 2, 3, 5, 7, 8, 10])
PROGRESSIONS = ([0, 3, 4, 0], [0, 5, 3, 4], [0, 4, 5, 3], [0, 0, 3, 4], [0, 3, 0, 4])

# Notes of the General MIDI percussion channel.
_KICK = 36
_SNARES = (38, 40, 37)
_CYMBALS = (42, 42, 51, 46)
_TOMS = (43, 45, 47, 50)
_PERCUSSION_FAMILIES = (
    [60, 61],
    [62, 63, 64],
    [65, 66],
    [67, 68],
    [69, 70],
    [54],
    [75, 76, 77],
    [56],
)
_PERCUSSION_CHANNEL = 9
_ALL_SOUND_OFF = 120  # a MIDI controller number

_STEPS_PER_BAR = 16
_STEPS_PER_BEAT = 4
_STEPS_PER_RHYTHM = 8
_HIT_PROBABILITIES = (0.8, 0.25, 0.55, 0.3)  # for each step of a beat
_ONSET_DELAY_SECONDS = 0.02
_RELEASE_SECONDS = 1.0
_LOOP_COUNT = 4380
_BATCH_SIZE = 400


@dataclass
class MidiClip:
    metadata: dict
    """Its row in labels.csv."""
    channel: int
    program: int
    seconds: float
    notes: list
    """(start in seconds, length in seconds, MIDI note, velocity)."""
    is_loop: bool


def generate_drum_pattern(rng, step_count):
    cymbal = rng.choice(_CYMBALS)
    cymbal_interval = rng.choice([1, 2, 2, 4])
    extra_kick_count = rng.integers(1, 4)
    kick_steps = {0, *rng.choice([3, 6, 7, 8, 10, 11, 14], extra_kick_count)}
    snare = rng.choice(_SNARES)
    fill_length = rng.choice([0, 0, 3, 4])
    steps = range(step_count)
    pattern = [(step, 1, cymbal) for step in steps[::cymbal_interval]]
    pattern += [(step, 1, _KICK) for step in steps if step % _STEPS_PER_BAR in kick_steps]
    pattern += [(step, 1, snare) for step in steps[4::8]]
    pattern += [(step, 1, rng.choice(_TOMS)) for step in steps[step_count - fill_length :]]
    return pattern


def generate_percussion_pattern(rng, step_count):
    pattern = []
    family_count = rng.integers(1, 4)
    for family_index in rng.choice(len(_PERCUSSION_FAMILIES), family_count, replace=False):
        bar_steps = [
            step
            for step in range(_STEPS_PER_BAR)
            if rng.random() < _HIT_PROBABILITIES[step % _STEPS_PER_BEAT]
        ]
        notes = {step: rng.choice(_PERCUSSION_FAMILIES[family_index]) for step in bar_steps or [0]}
        pattern += [
            (step, 1, notes[step % _STEPS_PER_BAR])
            for step in range(step_count)
            if step % _STEPS_PER_BAR in notes
        ]
    return pattern


def generate_pitched_pattern(rng, step_count, tonic, scale, *, has_chords, is_slow):
    rhythm = []
    while sum(rhythm) < _STEPS_PER_RHYTHM:
        length = rng.choice([4, 4, 8] if is_slow else [1, 2, 2, 3, 4])
        rhythm.append(min(length, _STEPS_PER_RHYTHM - sum(rhythm)))
    progression = PROGRESSIONS[rng.integers(len(PROGRESSIONS))]
    pattern = []
    step = 0
    for length in rhythm * (step_count // _STEPS_PER_RHYTHM):
        root_degree = progression[step * len(progression) // step_count]
        if has_chords:
            intervals = [0, 2, 4, 7]
        elif step % _STEPS_PER_RHYTHM == 0:
            intervals = [0]
        else:
            intervals = [rng.choice([0, 0, 2, 4])]
        for interval in intervals:
            octave, degree = divmod(root_degree + interval, len(scale))
            pattern.append((step, length, tonic + scale[degree] + 12 * octave))
        step += length
    return pattern


def compose_loop(index, font):
    rng = np.random.default_rng(index)
    label = list(INSTRUMENTS)[index % len(INSTRUMENTS)]
    programs, min_tonic = INSTRUMENTS[label]
    tempo = int(rng.integers(80, 160))
    step_count = int(rng.choice([32, 32, 64]))
    key = ""
    if label == "drums":
        pattern = generate_drum_pattern(rng, step_count)
    elif label == "percussion":
        pattern = generate_percussion_pattern(rng, step_count)
    else:
        tonic = min_tonic + rng.integers(12)
        mode = rng.choice(list(SCALES))
        has_chords = label != "electric_bass" and rng.random() < 0.55
        pattern = generate_pitched_pattern(
            rng, step_count, tonic, SCALES[mode], has_chords=has_chords, is_slow=label == "vocals"
        )
        key = f"{NOTES[tonic % 12]} {mode}"
    step_seconds = 60 / _STEPS_PER_BEAT / tempo
    sustain_fraction = rng.uniform(0.6, 0.98)
    notes = []
    for step, length, pitch in pattern:
        accent = 20 if step % _STEPS_PER_BEAT == 0 else 0
        velocity = rng.integers(65, 100) + accent
        note_seconds = length * step_seconds * sustain_fraction
        notes.append((step * step_seconds, note_seconds, pitch, velocity))
    file_name = f"{label}/{index:04}.flac"
    metadata = {"file": file_name, "label": label, "font": font, "tempo": tempo, "key": key}
    channel = _PERCUSSION_CHANNEL if min_tonic is None else 0
    program = rng.choice(programs)
    return MidiClip(metadata, channel, program, step_count * step_seconds, notes, is_loop=True)


def compose_note(program, pitch, font):
    label = PROGRAM_FAMILIES[program // PROGRAMS_PER_FAMILY]
    file_name = f"{label}/{font}-{program}-{pitch}.mp3"
    metadata = {"file": file_name, "label": label, "font": font, "program": program, "note": pitch}
    notes = [(0, 1.0, pitch, 100)]
    return MidiClip(metadata, channel=0, program=program, seconds=1.0, notes=notes, is_loop=False)


def concatenate_clips(clips):
    """Return a MIDI file of ``clips`` in sequence, and the time of each first onset in seconds."""
    events = []
    onset_times = []
    clip_start = 0
    for clip in clips:
        create_message = partial(mido.Message, channel=clip.channel)
        events.append((clip_start, create_message("control_change", control=_ALL_SOUND_OFF)))
        events.append((clip_start, create_message("program_change", program=int(clip.program))))
        onset_time = clip_start + _ONSET_DELAY_SECONDS
        for note_start, length, pitch, velocity in clip.notes:
            note_on = create_message("note_on", note=int(pitch), velocity=int(velocity))
            events.append((onset_time + note_start, note_on))
            events.append((onset_time + (note_start + length), note_on.copy(velocity=0)))
        onset_times.append(onset_time)
        clip_start += np.ceil(clip.seconds + _RELEASE_SECONDS + 0.1)
    events.append((clip_start, mido.MetaMessage("end_of_track")))

    midi_file = mido.MidiFile(ticks_per_beat=500)  # at the default tempo, a tick is a millisecond
    track = midi_file.add_track()
    previous_tick = 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        tick = round(seconds * 1000)
        track.append(message.copy(time=tick - previous_tick))
        previous_tick = tick
    return midi_file, onset_times


def synthesize_midi(midi_file, font):
    """Return the (frames, 2) samples, without reverb or chorus."""
    with tempfile.TemporaryDirectory() as directory:
        midi_file.save(f"{directory}/clips.mid")
        options = f"-niq -R0 -C0 -g0.5 -r{SAMPLE_RATE} -Ofloat -F clips.wav".split()
        command = ["fluidsynth", *options, SOUNDFONTS[font], "clips.mid"]
        subprocess.run(command, cwd=directory, check=True)
        return soundfile.read(f"{directory}/clips.wav", dtype="float32")[0]


def render_batch(clips, output_directory):
    """Synthesize ``clips``, which share one soundfont, in one run, and write a file for each."""
    midi_file, onset_times = concatenate_clips(clips)
    batch_samples = synthesize_midi(midi_file, clips[0].metadata["font"])
    release_length = round(_RELEASE_SECONDS * SAMPLE_RATE)
    for clip, onset_time in zip(clips, onset_times, strict=True):
        start = round(onset_time * SAMPLE_RATE)
        length = round(clip.seconds * SAMPLE_RATE)
        samples = batch_samples[start : start + length + release_length].copy()
        if clip.is_loop:
            samples[:release_length] += samples[length:]  # the release wraps around to the start
            samples = samples[:length].mean(axis=1)
        path = output_directory / clip.metadata["file"]
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, samples * 0.8 / max(np.abs(samples).max(), 1e-3), SAMPLE_RATE)


def render_clips(clips, output_directory: Path) -> Path:
    label_path = output_directory / "labels.csv"
    if label_path.exists():
        return output_directory
    batches = []
    for font in SOUNDFONTS:
        font_clips = [clip for clip in clips if clip.metadata["font"] == font]
        batches += batched(font_clips, _BATCH_SIZE, strict=False)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(render_batch, output_directory=output_directory), batches))
    with label_path.open("w", newline="") as file:
        writer = csv.DictWriter(file, clips[0].metadata)
        writer.writeheader()
        writer.writerows(clip.metadata for clip in clips)
    return output_directory


def render_loops(output_directory: Path) -> Path:
    """Render 4,380 loops in seven instrument classes, labeled with their tempo and key."""
    fonts = list(SOUNDFONTS)
    clips = [compose_loop(index, fonts[index % len(fonts)]) for index in range(_LOOP_COUNT)]
    return render_clips(clips, output_directory)


def render_notes(output_directory: Path) -> Path:
    """Render 5,040 two-second MP3s: 15 notes of each of 112 programs, in each soundfont."""
    clips = [
        compose_note(program, pitch, font)
        for font in SOUNDFONTS
        for program in range(len(PROGRAM_FAMILIES) * PROGRAMS_PER_FAMILY)
        for pitch in range(38, 82, 3)
    ]
    return render_clips(clips, output_directory)
