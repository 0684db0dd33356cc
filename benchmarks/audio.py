"""The time from a directory to its features.

Every library uses all cores, and its worker processes are started before the measurement.
"""

import os
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import av
import numpy as np
import sonara
import soundfile
from sklearn.decomposition import MiniBatchDictionaryLearning, sparse_encode
from threadpoolctl import threadpool_limits

import sonomap
from benchmarks import librosa_features
from benchmarks.data.downloads import download_songs, get_supplied_path
from benchmarks.data.projects import clear_project_directory
from benchmarks.data.sounds import generate_notes, generate_tiny_files
from benchmarks.parts import run_parts
from benchmarks.paths import CACHE_DIRECTORY
from benchmarks.reporting import print_header, print_row, print_target
from benchmarks.timing import (
    measure_median_time,
    measure_median_times,
    measure_process,
    measure_seconds,
    time_call,
)
from sonomap.audio.chunks import AudioChunk
from sonomap.audio.features.sparse import ATOM_COUNT, compute_frames
from sonomap.audio.io.scan import scan_directory
from sonomap.coding.dictionary import learn_dictionary
from sonomap.coding.lasso import LassoEncoder
from sonomap.runtime.execution import get_core_count

_SHORT_MP3S = "5,040 short MP3s"
_SONGS = "41 songs"
_TEN_HOURS_IN_SECONDS = 36_000


def prepare_directories():
    return {
        "esc10": get_supplied_path("esc10"),
        "drums": get_supplied_path("drums"),
        _SHORT_MP3S: generate_notes(),
        _SONGS: download_songs() / "wesnoth-1.16",
    }


def list_audio_files(directory):
    return [str(directory / name) for name in sorted(scan_directory(str(directory)).files)]


def decode_with_pyav(path):
    with av.open(path) as container:
        for _ in container.decode(audio=0):
            pass


def decode_with_soundfile(path):
    with suppress(soundfile.LibsndfileError):  # it reads fewer formats than PyAV
        soundfile.read(path, dtype="float32")


def initialize_peer_worker():
    threadpool_limits(1)
    warnings.simplefilter("ignore")  # librosa warns about each file that is shorter than a frame


def create_peer_pool():
    return ProcessPoolExecutor(get_core_count(), initializer=initialize_peer_worker)


def prepare_peer_run(pool, process_file, paths):
    """Warm up ``pool``, and return a function that applies ``process_file`` to all ``paths``."""
    list(pool.map(process_file, paths[:1] * 2 * get_core_count()))
    return lambda: list(pool.map(process_file, paths, chunksize=1 + len(paths) // 200))


def prepare_extraction(source, feature_set):
    """Warm up sonomap's workers, and return a function that extracts the features of ``source``."""
    sonomap.extract(list_audio_files(get_supplied_path("esc10"))[:20], features=feature_set)
    return lambda: sonomap.extract(source, features=feature_set)


def benchmark_dupont():
    print_header("dupont, seconds", "", "sonomap", "librosa", "decoding only: PyAV", "soundfile")
    with create_peer_pool() as pool:
        for name, directory in prepare_directories().items():
            paths = list_audio_files(directory)
            run_librosa = prepare_peer_run(pool, librosa_features.extract_dupont, paths)
            librosa_seconds = measure_seconds(run_librosa)
            decoders = {
                "PyAV": prepare_peer_run(pool, decode_with_pyav, paths),
                "soundfile": prepare_peer_run(pool, decode_with_soundfile, paths),
            }
            runs = {"sonomap": prepare_extraction(directory, "dupont"), **decoders}
            sonomap_seconds, *decoding_seconds = measure_median_times(runs).values()
            print_row(name, sonomap_seconds, librosa_seconds, *decoding_seconds)
            max_seconds = max(librosa_seconds / 5, 1.4 * min(decoding_seconds))
            print_target(
                "time relative to max(librosa / 5, 1.4 × decoding)",
                sonomap_seconds / max_seconds,
                at_most=1,
            )


def benchmark_timbre():
    print_header("timbre with descriptors, seconds", "", "files both read", "sonomap", "sonara")
    for name, directory in prepare_directories().items():
        paths = list_audio_files(directory)
        results = sonara.analyze_batch(paths)
        readable_paths = [result["path"] for result in results if not result.failed]
        source = directory if readable_paths == paths else readable_paths
        seconds = measure_median_times(
            {
                "sonomap": prepare_extraction(source, "timbre"),
                "sonara": partial(sonara.analyze_batch, readable_paths),
            }
        )
        print_row(name, len(readable_paths), *seconds.values())
        if name in (_SHORT_MP3S, _SONGS):
            ratio = seconds["sonomap"] / seconds["sonara"]
            print_target("time relative to sonara", ratio, at_most=1)


def convert_to_wav(source_directory, output_directory):
    if not output_directory.exists():
        output_directory.mkdir()
        for path in list_audio_files(source_directory):
            output_path = output_directory / f"{os.path.basename(path)}.wav"
            soundfile.write(output_path, *soundfile.read(path))
    return output_directory


def benchmark_music():
    """Time GTZAN as WAV, its published format, and as Vorbis, which is slower to decode."""
    vorbis_directory = get_supplied_path("gtzan-100")
    wav_directory = convert_to_wav(vorbis_directory, CACHE_DIRECTORY / "gtzan-100-wav")
    peers = {"sturm": librosa_features.extract_sturm, "echonest": librosa_features.extract_echonest}
    print_header("GTZAN-100, seconds", "", "sonomap", "librosa")
    with create_peer_pool() as pool:
        for format_name, directory in (("WAV", wav_directory), ("Vorbis", vorbis_directory)):
            for feature_set, extract in peers.items():
                seconds = measure_median_times(
                    {
                        "sonomap": prepare_extraction(directory, feature_set),
                        "librosa": prepare_peer_run(pool, extract, list_audio_files(directory)),
                    }
                )
                print_row(f"{feature_set}, {format_name}", *seconds.values())
                speedup = seconds["librosa"] / seconds["sonomap"]
                print_target("speedup over librosa", speedup, at_least=5)
    for feature_set in ("timbre", "dupont", "sturm-mean", "sparse"):
        seconds = measure_median_time(prepare_extraction(vorbis_directory, feature_set))
        print_row(f"{feature_set}, Vorbis", seconds, "")


class CodingResult(NamedTuple):
    learning_seconds: float
    learning_loss: float
    encoding_seconds: float
    encoding_loss: float


def compute_lasso_loss(frames, atoms, codes, penalty):
    """Return the mean over ``frames`` of ‖frame - code @ atoms‖² / 2 + penalty ‖code‖₁."""
    squared_errors = np.square(frames - codes @ atoms).sum(axis=1)
    return float(np.mean(0.5 * squared_errors + penalty * np.abs(codes).sum(axis=1)))


def measure_sklearn_coding(algorithm, train_frames, test_frames, atoms, penalty):
    """Learn a dictionary from ``train_frames``, and encode ``test_frames`` with given ``atoms``."""
    model = MiniBatchDictionaryLearning(
        ATOM_COUNT,
        alpha=penalty,
        batch_size=512,
        max_iter=2,
        fit_algorithm=algorithm,
        random_state=0,
        n_jobs=-1,
    )
    encode = partial(sparse_encode, algorithm=f"lasso_{algorithm}", alpha=penalty, n_jobs=-1)
    with warnings.catch_warnings(action="ignore"):  # its solvers warn about convergence
        learning_seconds = measure_seconds(model.fit, train_frames)
        encoding_seconds, codes = time_call(encode, test_frames, atoms)
    learned_codes = LassoEncoder(model.components_, penalty)(test_frames)
    return CodingResult(
        learning_seconds,
        compute_lasso_loss(test_frames, model.components_, learned_codes, penalty),
        encoding_seconds,
        compute_lasso_loss(test_frames, atoms, codes, penalty),
    )


def benchmark_coding():
    """Train both libraries on 60,000 frames in batches of 512, and score on held-out frames."""
    paths = list_audio_files(get_supplied_path("gtzan-100"))
    chunks = (AudioChunk(*soundfile.read(path, dtype="float32")) for path in paths)
    frames = np.random.default_rng(0).permutation(
        np.vstack([compute_frames(chunk) for chunk in chunks])
    )
    train_frames = frames[:30_000]
    test_frames = frames[30_000:35_000]
    penalty = learn_dictionary(train_frames, ATOM_COUNT).penalty

    print_header("Sparse coding", "", "learning s", "loss", "encoding 5,000 frames s", "loss")
    learning_seconds, encoder = time_call(
        learn_dictionary, train_frames, ATOM_COUNT, penalty=penalty
    )
    encoding_seconds, codes = time_call(encoder, test_frames)
    loss = compute_lasso_loss(test_frames, encoder.atoms, codes, penalty)
    print_row("sonomap", learning_seconds, loss, encoding_seconds, loss)
    peer_results = []
    for algorithm in ("cd", "lars"):
        result = measure_sklearn_coding(
            algorithm, train_frames, test_frames, encoder.atoms, penalty
        )
        print_row(f"scikit-learn, {algorithm}", *result)
        peer_results.append(result)

    best_peer = CodingResult(*np.min(peer_results, axis=0))
    learning_speedup = best_peer.learning_seconds / learning_seconds
    encoding_speedup = best_peer.encoding_seconds / encoding_seconds
    encoding_loss_ratio = round(loss / best_peer.encoding_loss, 5)
    print_target("learning: speedup over scikit-learn", learning_speedup, at_least=5)
    print_target("learning: relative loss", loss / best_peer.learning_loss, at_most=1)
    print_target("encoding: speedup over scikit-learn", encoding_speedup, at_least=5)
    print_target("encoding: relative loss, to five decimals", encoding_loss_ratio, at_most=1)


def benchmark_long_file():
    path = CACHE_DIRECTORY / "ten-hours.mp3"
    if not path.exists():
        song_path = next((download_songs() / "asc").glob("*.mp3"))
        repeat_count = int(np.ceil(_TEN_HOURS_IN_SECONDS / soundfile.info(song_path).duration))
        path.write_bytes(song_path.read_bytes() * repeat_count)
    code = f"import sonomap; assert sonomap.extract({str(path)!r}).metadata['seconds'][0] > 35_000"
    seconds, megabytes = measure_process("-c", code)
    print_target(
        f"megabytes of the largest process for ten hours of MP3, in {seconds:.0f} s",
        megabytes,
        at_most=300,
    )


def stat_files(directory):
    return [
        os.stat(os.path.join(parent, name))
        for parent, _, names in os.walk(directory)
        for name in names
    ]


def benchmark_rescan():
    directory = generate_tiny_files(100_000)
    build = partial(sonomap.build, directory, clear_project_directory("rescan"))
    print(f"\nthe first build of 100,000 tiny files: {measure_seconds(build):.0f} s")
    runs = {"rescan": build, "walk": partial(stat_files, directory)}
    seconds = measure_median_times(runs, round_count=5)
    print_target(
        f"a rescan, {seconds['rescan']:.2f} s, relative to a directory walk with stat",
        seconds["rescan"] / seconds["walk"],
        at_most=3,
    )


if __name__ == "__main__":
    run_parts(
        dupont=benchmark_dupont,
        timbre=benchmark_timbre,
        music=benchmark_music,
        coding=benchmark_coding,
        ten_hours=benchmark_long_file,
        rescan=benchmark_rescan,
    )
