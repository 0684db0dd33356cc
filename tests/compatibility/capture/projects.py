"""The sequence of user actions that produces each captured project."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

import sonomap
from sonomap.project import lists
from tests.compatibility.capture import sources
from tests.compatibility.golden_sounds import extract_models
from tests.compatibility.installation import CAPTURE_ROOT

ROOT = Path(CAPTURE_ROOT)
DATA = ROOT / "data"
SAMPLES = DATA / "samples"
ADDITIONS = ROOT / "pending" / "addition"
RESTORATIONS = ROOT / "pending" / "restoration"


@dataclass
class BuiltProject:
    project: sonomap.Project
    initial_sources: list[Path]
    """The sources of the first build, which determine a default project's name."""
    build_options: list[dict] = field(default_factory=list)
    """For each map that is not a kept old one, the options that it was laid out with."""


def build_audio_project():
    """Whole files in a default project, with every kind of label and list."""
    sources.write_library(SAMPLES, sounds_per_kind=7)
    tags = {"artist": "Zoë", "album": "Études", "title": "音 1", "genre": "Drone"}
    sources.write_tagged_flac(SAMPLES / "tone" / "étude #1.flac", seed=1, tags=tags)
    sources.write_sound(SAMPLES / "kick" / "draft.wav", "kick", seed=50)
    shutil.copy(SAMPLES / "noise" / "noise-0.wav", SAMPLES / "noise" / "copy.wav")
    (SAMPLES / "corrupt.wav").write_bytes(b"This file is not audio.")
    label_rows = [
        [f"{kind}/{kind}-{index}.wav", kind, index % 2, f"microphone {index}"]
        for kind in sources.SOUND_KINDS
        for index in range(1, 4)
    ]
    sources.write_csv(DATA / "labels.csv", [["item", "label", "fold", "recorder"], *label_rows])

    tsne_options = {
        "features": "timbre",
        "method": "tsne",
        "seed": 3,
        "perplexity": 5,
        "iterations": 300,
        "weights": {"rhythm": 0.5, "spectrum": 2},
    }
    pca_options = {"features": "dupont", "method": "pca", "seed": 3}
    project = sonomap.build(SAMPLES, exclude=["draft*"], labels=DATA / "labels.csv", seed=3)
    project.update(**tsne_options)  # keeps the first layout as timbre-tsne.1

    project.label({"kick/kick-0.wav": "thud", "kick/kick-6.wav": "kick"})
    project.label("kick/kick-0.wav", "kick")  # replaces a user label
    project.label("noise/noise-1.wav", "")  # hides a label from the label file
    project.label({"tone/tone-1.wav": "flûte", "tone/étude #1.flac": "flûte"})
    project.label("tone/tone-6.wav", "undone")
    project.undo()
    project.playlist_path("kick/kick-6.wav", "tone/tone-2.wav", length=5).save("Kick to tone")
    project.playlist_walk("noise/noise-2.wav", length=4, seed=1).save("Déjà vu")
    _add_collection(project, "Starred", ["tone/tone-3.wav", "kick/kick-1.wav"])
    _add_collection(project, "Kit", ["noise/copy.wav", "kick/kick-6.wav", "kick/kick-0.wav"])

    _move_to_pending(SAMPLES / "kick" / "kick-6.wav")
    sources.write_sound(SAMPLES / "tone" / "tone-later.wav", "tone", seed=3)
    project.update(**pca_options)
    project.update(**tsne_options)
    project.propagate()
    sources.write_sound(ADDITIONS / "samples" / "kick" / "new.wav", "kick", seed=51)
    return BuiltProject(project, [SAMPLES], [pca_options, tsne_options])


def build_sliced_project():
    """Three slicings of the same recordings, in a project directory that the user named."""
    recordings = DATA / "recordings"
    for index, kind in enumerate(["loop", "loop", "chirp", "tone"]):
        sources.write_sound(recordings / f"{kind}-{index}.wav", kind, seed=index, duration=1.5)
    whole_options = {"slice": "none", "method": "pca"}
    onset_options = {"slice": "onsets", "method": "pca"}
    window_options = {"slice": 0.5, "hop": 0.25, "method": "tsne"}

    project = sonomap.build(recordings, ROOT / "project", **whole_options)
    project.label("loop-0.wav", "music")  # applies to every slice of the file
    project.update(**onset_options)
    project.label(project.map().ids[-1], "onset")
    project.update(**window_options)
    project.label(["chirp-2.wav#t=0,0.5", "chirp-2.wav#t=0.75,1.25"], "bird")
    project.label({"loop-0.wav#t=0.25,0.75": "fill", "loop-0.wav#t=1,1.5": ""})
    project.playlist_path("loop-1.wav#t=0,0.5", "chirp-2.wav#t=1,1.5", length=4).save("Slices")
    _add_collection(project, "Starred", ["tone-3.wav#t=0.5,1", "loop-1.wav#t=0.25,0.75"])
    project.propagate()
    sources.write_sound(ADDITIONS / "recordings" / "new.wav", "chirp", seed=9, duration=0.75)
    return BuiltProject(project, [recordings], [whole_options, onset_options, window_options])


def build_multiple_sources_project():
    """A directory, a single file, an offline source and a forgotten source."""
    sources.write_library(SAMPLES, sounds_per_kind=3)
    for index, name in enumerate(["external", "forgotten", "loose"]):
        sources.write_sound(DATA / name / "first.wav", "chirp", seed=index)
        sources.write_sound(DATA / name / "second.wav", "chirp", seed=10 + index)
    paths = [SAMPLES, DATA / "external", DATA / "forgotten", DATA / "loose" / "first.wav"]
    project = sonomap.build(paths, method="pca")
    project.label({"external/first.wav": "offline", "forgotten/first.wav": "forgotten"})
    project.label("loose/first.wav", "single file")
    _add_collection(project, "Starred", ["external/second.wav", "samples/kick/kick-0.wav"])
    _move_to_pending(DATA / "external")
    project.update(forget=["forgotten"])
    sources.write_sound(ADDITIONS / "samples" / "new.wav", "kick", seed=4)
    return BuiltProject(project, paths, [{"method": "pca"}])


def build_sparse_project():
    """A learned dictionary."""
    sources.write_library(SAMPLES, sounds_per_kind=4)
    for index, kind in enumerate(["loop", "chirp"]):
        sources.write_sound(SAMPLES / f"{kind}.wav", kind, seed=index, duration=2)
    options = {"features": "sparse", "method": "pca"}
    project = sonomap.build(SAMPLES, **options)
    project.label("loop.wav", "music")
    sources.write_sound(ADDITIONS / "samples" / "new.wav", "tone", seed=4)
    return BuiltProject(project, [SAMPLES], [options])


def build_network_project():
    """A trained network, its layer maps, and a file that was added after training."""
    sources.write_library(SAMPLES, sounds_per_kind=8)
    project = sonomap.build(SAMPLES, labels="folders")
    project.layers(widths=[8, 4], epochs=20)
    sources.write_sound(SAMPLES / "noise" / "noise-later.wav", "noise", seed=50)
    project.update()
    sources.write_sound(ADDITIONS / "samples" / "tone" / "new.wav", "tone", seed=51)
    return BuiltProject(project, [SAMPLES], [{"method": "tsne"}])


def build_pretrained_project():
    """Features from a local model, and a map of each of its layers."""
    sources.write_library(SAMPLES, sounds_per_kind=3)
    extract_models(DATA)
    shutil.rmtree(DATA / "whisper")
    options = {"features": f"hf:{DATA / 'wav2vec2'}", "method": "pca"}
    project = sonomap.build(SAMPLES, labels="folders", **options)
    project.layers()
    sources.write_sound(ADDITIONS / "samples" / "tone" / "new.wav", "tone", seed=51)
    return BuiltProject(project, [SAMPLES], [options])


def build_table_with_ids_project():
    """A table with read options and audio paths, and a map of every method but parametric."""
    table_path = DATA / "trees.csv"
    header = ["tag", "label", "site", "recording", "height", "girth", "density", "mass", "age"]
    rows = []
    for index, values in enumerate(sources.generate_measurements(48, seed=0)):
        species = sources.SPECIES[index % 3]
        label = species if index < 30 else ""
        cells = [str(value).replace(".", ",") for value in values]
        rows.append([f"tree-{index:02}", label, f"site {index % 4}", f"{species}.wav", *cells])
    for index, species in enumerate(sources.SPECIES):
        sources.write_sound(DATA / f"{species}.wav", "tone", seed=index)
    read_options = {"id_column": "tag", "drop": ["age"], "decimal": ",", "scale": "standard"}
    build_options = [
        {"method": "pca"},
        {"method": "mds", "landmarks": 20},
        {"method": "lda"},
        {"method": "hda"},
        {"method": "isomap", "neighbors": 7, "landmarks": 25},
        {"method": "sne", "perplexity": 6, "iterations": 100},
        {"method": "tsne", "supervised": True, "perplexity": 8},
    ]
    sources.write_csv(table_path, [header, *rows[:45]], delimiter=";")
    project = sonomap.build(table_path, **read_options, **build_options[0])
    for options in build_options[1:]:
        project.update(**options)
    project.label({"tree-00": "birch", "tree-40": "birch"})
    project.label("tree-01", "")
    project.playlist_path("tree-03", "tree-44", length=5).save("Transect")
    _add_collection(project, "Starred", ["tree-20", "tree-07"])

    sources.write_csv(table_path, [header, *rows[:47]], delimiter=";")
    project.update()
    project.propagate()
    sources.write_csv(ADDITIONS / table_path.name, [header, *rows], delimiter=";")
    return BuiltProject(project, [table_path], build_options)


def build_table_without_ids_project():
    """Numbered rows, sorted after labeling so that stored identities differ from row indices."""
    table_path = DATA / "measurements.csv"
    header = ["height", "girth", "density", "mass", "age"]
    rows = sources.generate_measurements(39, seed=1).tolist()
    sources.write_csv(table_path, [header, *rows[:36]])
    project = sonomap.build(table_path, method="pca")
    project.update(method="tsne")
    project.update(relayout=True)
    project.label({str(index): sources.SPECIES[index % 3] for index in range(9)})
    project.label({"0": "", "10": "birch"})
    project.playlist_path("2", "30", length=5).save("Transect")
    _add_collection(project, "Starred", ["35", "4"])

    sorted_rows = sorted(rows[:38])
    sources.write_csv(table_path, [header, *sorted_rows])
    project.update()
    project.propagate()
    sources.write_csv(ADDITIONS / table_path.name, [header, *sorted_rows, rows[38]])
    return BuiltProject(project, [table_path], [{"method": "pca"}, {"method": "tsne"}])


def build_parametric_project():
    """A parametric map. It has no addition, because release 0.1 fails to extend such a map."""
    table_path = DATA / "measurements.csv"
    rows = sources.generate_measurements(36, seed=2).tolist()
    sources.write_csv(table_path, [["height", "girth", "density", "mass", "age"], *rows])
    options = {"method": "parametric", "iterations": 200}
    project = sonomap.build(table_path, **options)
    project.label("1", "birch")
    return BuiltProject(project, [table_path], [options])


def build_activations_project():
    """The activations of a PyTorch module on images, which have no source file."""
    torch.manual_seed(0)
    module = torch.nn.Sequential(
        torch.nn.Flatten(), torch.nn.Linear(16, 6), torch.nn.Tanh(), torch.nn.Linear(6, 3)
    )
    classes = np.arange(30) % 3
    images = torch.randn(3, 4, 4)[classes] + 0.3 * torch.randn(30, 4, 4)
    project = sonomap.map_network(
        module, images, ["2", "3"], labels=classes, project=ROOT / "project"
    )
    project.label("5", "outlier")
    return BuiltProject(project, [], [{"method": "tsne"}])


def _add_collection(project, name, items):
    """Make the call that the page's handler makes: release 0.1 has no public method for it."""
    snapshot = project.map()
    rows = [snapshot.ids.index(item) for item in items]
    lists.change_list(project._store, snapshot.contents, lists.COLLECTION, name, add=rows)


def _move_to_pending(path):
    target_path = RESTORATIONS / path.relative_to(DATA)
    target_path.parent.mkdir(parents=True, exist_ok=True)
    path.rename(target_path)


PROJECT_BUILDERS = {
    "audio": build_audio_project,
    "sliced": build_sliced_project,
    "multiple_sources": build_multiple_sources_project,
    "sparse": build_sparse_project,
    "network": build_network_project,
    "pretrained": build_pretrained_project,
    "table_with_ids": build_table_with_ids_project,
    "table_without_ids": build_table_without_ids_project,
    "parametric": build_parametric_project,
    "activations": build_activations_project,
}
