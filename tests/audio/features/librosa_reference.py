"""The feature sets in librosa and SciPy, sharing no code or constants with the product.

Each function takes mono samples at the set's rate, without a DC offset.
"""

from itertools import pairwise

import librosa
import numpy as np
from scipy import fft, signal, stats


def compute_power_spectrogram(samples, fft_size, hop_length, window, center=True):
    """Return powers that are scaled so that a frame's bins sum to its mean square."""
    stft = librosa.stft(
        samples,
        n_fft=fft_size,
        hop_length=hop_length,
        win_length=len(window),
        window=window,
        center=center,
    )
    return np.abs(stft) ** 2 * 2 / (fft_size * (window @ window))


def compute_dupont(samples):
    rate = 32_000
    floor = 1e-9
    power = compute_power_spectrogram(samples, 1024, 320, signal.get_window("hann", 960))
    mel_bank = librosa.filters.mel(sr=rate, n_fft=1024, n_mels=20, fmin=20, htk=True, norm=1)
    mfccs = librosa.feature.mfcc(S=np.log(mel_bank @ power + floor), n_mfcc=13)[1:]
    deltas = librosa.feature.delta(mfccs, width=5, mode="nearest")
    second_deltas = librosa.feature.delta(deltas, width=5, mode="nearest")
    frequencies = librosa.fft_frequencies(sr=rate, n_fft=1024)
    octaves = [
        power[(frequencies >= low) & (frequencies < 2 * low)] + floor
        for low in (250, 500, 1000, 2000)
    ]
    flatness = np.array([stats.gmean(octave) / octave.mean(axis=0) for octave in octaves])
    moments = (np.mean, np.std, stats.skew, stats.kurtosis)
    parts = [(mfccs, 4), (deltas, 2), (second_deltas, 2), (flatness, 4)]
    return np.concatenate(
        [moment(values, axis=1) for values, count in parts for moment in moments[:count]]
    )


def compute_sturm(samples):
    """Return the features of exactly 30 seconds."""
    return np.concatenate([_compute_sturm_window(window) for window in np.split(samples, 10)])


def _compute_sturm_window(samples):
    floor = 1e-10
    framing = {"frame_length": 2048, "hop_length": 1024, "center": False}
    window = signal.get_window("hamming", 2048)
    power = compute_power_spectrogram(samples, 2048, 1024, window, center=False)
    magnitudes = np.sqrt(power)
    edges = np.searchsorted(librosa.fft_frequencies(n_fft=2048), 100 * 2 ** np.arange(7))
    octaves = [np.sort(octave, axis=0) for octave in np.split(power, edges)]
    tail_lengths = [-(-len(octave) // 5) for octave in octaves]
    tails = list(zip(octaves, tail_lengths, strict=True))
    valleys = np.log10([octave[:length].mean(axis=0) + floor for octave, length in tails])
    peaks = np.log10([octave[-length:].mean(axis=0) + floor for octave, length in tails])
    mel_powers = librosa.feature.melspectrogram(S=power, n_mels=40, htk=True, norm=None)
    flux = np.square(np.diff(magnitudes / magnitudes.sum(axis=0))).sum(axis=0)
    spectral_shape = [
        librosa.feature.spectral_centroid(S=magnitudes),
        librosa.feature.spectral_rolloff(S=magnitudes),
        np.pad(flux, (1, 0), "edge"),
        2048 * librosa.feature.zero_crossing_rate(samples, **framing),
    ]
    values = []
    for frame_features in (
        np.vstack([valleys, peaks - valleys]),
        librosa.feature.mfcc(S=np.log(mel_powers + floor), n_mfcc=13),
        np.vstack(spectral_shape),
    ):
        values += [frame_features.mean(axis=1), frame_features.var(axis=1)]

    envelopes = signal.detrend([octave.sum(axis=0) for octave in octaves], type="constant")
    modulation = np.abs(fft.rfft(envelopes, 64)[:, 1:]) ** 2 * 2 / 64**2 + floor
    modulation_bands = np.split(np.log10(modulation), [2, 4, 8, 16], axis=1)
    for reduce in (np.min, np.ptp):
        extremes = np.array([reduce(band, axis=1) for band in modulation_bands])
        values += [extremes.mean(axis=0), extremes.std(axis=0)]
    amplitudes = librosa.feature.rms(y=samples, **framing)
    values.append([np.mean(amplitudes < amplitudes.mean())])
    values.append(stats.gmean(modulation, axis=1) / modulation.mean(axis=1))
    values.append(modulation.max(axis=1) / modulation.mean(axis=1))
    return np.concatenate(values)


def compute_echonest(samples):
    rate = 22_050
    hop_length = 128
    decibels = _compute_auditory_spectrogram(samples, rate, hop_length)
    loudness = decibels.mean(axis=0)
    starts, confidences = _detect_segments(decibels, min_length=round(0.06 * rate / hop_length))
    segments = []
    spans = pairwise([*starts, len(loudness)])
    for (start, end), confidence in zip(spans, confidences, strict=True):
        segment_samples = samples[start * hop_length : end * hop_length]
        segment_loudness = loudness[start:end]
        segments.append(
            [
                *_compute_chroma(segment_samples, rate),
                *_compute_timbre(decibels[:, start:end]),
                segment_loudness.max(),
                segment_loudness.argmax() * hop_length / rate,
                segment_loudness[0],
                len(segment_samples) / rate,
                confidence,
            ]
        )
    functions = (np.mean, np.median, np.var, np.min, np.max, np.ptp, stats.skew, stats.kurtosis)
    statistics = np.array([function(segments, axis=0) for function in functions])
    pitches, timbre, scalars = np.hsplit(statistics, [12, 24])
    return np.concatenate([pitches.ravel(), timbre.ravel(), scalars.T.ravel()])


def _compute_auditory_spectrogram(samples, rate, hop_length):
    power = compute_power_spectrogram(samples, 1024, hop_length, signal.get_window("hann", 256))
    kilohertz = librosa.fft_frequencies(sr=rate, n_fft=1024).clip(min=1) / 1000
    hearing_threshold = (
        3.64 / kilohertz**0.8 - 6.5 * np.exp(-0.6 * (kilohertz - 3.3) ** 2) + kilohertz**4 / 1000
    )
    power *= librosa.db_to_power(-hearing_threshold.clip(max=150))[:, np.newaxis]
    barks = np.floor(13 * np.arctan(0.76 * kilohertz) + 3.5 * np.arctan((kilohertz / 7.5) ** 2))
    bands = np.array([power[barks == bark].sum(axis=0) for bark in range(23)])
    distances = np.subtract.outer(range(23), range(23)) + 0.474
    spreading = librosa.db_to_power(15.81 + 7.5 * distances - 17.5 * np.hypot(1, distances))
    masking = signal.get_window("hann", 68)[34:]
    masked = signal.lfilter(masking, masking.sum(), spreading @ bands)
    return librosa.power_to_db(masked, amin=1e-6, top_db=None)


def _detect_segments(decibels, min_length):
    flux = librosa.onset.onset_strength(S=decibels, aggregate=np.sum, center=False)
    envelope = signal.convolve(flux, np.hanning(27), "same")
    envelope /= envelope.max()
    peaks, _ = signal.find_peaks(envelope, height=0.05)
    candidates = librosa.onset.onset_backtrack(peaks, decibels.mean(axis=0))
    starts = [0]
    confidences = [1.0]
    for start, peak in zip(candidates, peaks, strict=True):
        if starts[-1] + min_length <= start <= len(envelope) - min_length:
            starts.append(start)
            confidences.append(envelope[peak])
    return starts, confidences


def _compute_chroma(samples, rate):
    fft_size = max(8192, 1 << (len(samples) - 1).bit_length())
    power = np.abs(fft.rfft(samples * np.hanning(len(samples)), fft_size)[1:]) ** 2
    notes = librosa.hz_to_midi(fft.rfftfreq(fft_size, 1 / rate)[1:]).round().astype(int)
    is_in_range = (notes >= 36) & (notes < 108)
    chroma = np.bincount(notes[is_in_range] % 12, power[is_in_range])
    return chroma / chroma.max()


def _compute_timbre(decibels):
    frame_count = decibels.shape[1]
    sustain_frames = 10 + (np.arange(10) + 0.5) / 10 * (frame_count - 10)
    frames = np.r_[:10, sustain_frames].astype(int).clip(max=frame_count - 1)
    patch = decibels[:, frames]
    coefficients = fft.dctn(patch, norm="ortho") / np.sqrt(patch.size)
    band_orders = [0, 0, 1, 1, 0, 2, 1, 2, 0, 3, 2, 1]
    time_orders = [0, 1, 0, 1, 2, 0, 2, 1, 3, 0, 2, 3]
    return coefficients[band_orders, time_orders]
