"""sonomap's feature sets, written as a user of librosa would write them, for comparing speed."""

from itertools import pairwise

import librosa
import numpy as np
from scipy import fft, signal, stats

from sonomap.audio.features import dupont, echonest, sturm

_STURM_FLOOR = 1e-10
_STURM_FRAMING = frozendict(frame_length=sturm.FFT_SIZE, hop_length=sturm.HOP_LENGTH, center=False)
_MODULATION_FFT_SIZE = 64
_AUDITORY_BANK = (echonest.build_spreading_matrix() @ echonest.build_bark_bank()).astype(np.float32)
_TIMBRE_BASIS = echonest.build_timbre_basis()
_MIN_CHROMA_FFT_SIZE = 8192


def _load_normalized(path, sample_rate):
    samples, _ = librosa.load(path, sr=sample_rate)
    samples -= samples.mean()
    return samples / (np.sqrt(np.mean(samples**2)) + 1e-12)


def _compute_power(samples, fft_size, hop_length, window, center=True):
    """Return (..., bins, frames) powers, scaled so that a frame's bins sum to its mean square."""
    stft = librosa.stft(
        samples,
        n_fft=fft_size,
        hop_length=hop_length,
        win_length=len(window),
        window=window,
        center=center,
    )
    return np.abs(stft) ** 2 * np.float32(2 / fft_size / (window @ window))


def _compute_moments(values):
    """Return the mean, standard deviation, skewness and kurtosis of each row."""
    with np.errstate(all="ignore"):  # a constant row has no skewness
        return [moment(values, axis=1) for moment in (np.mean, np.std, stats.skew, stats.kurtosis)]


def extract_dupont(path):
    samples = _load_normalized(path, dupont.SAMPLE_RATE)
    window = signal.get_window("hann", dupont.FRAME_LENGTH)
    power = _compute_power(samples, dupont.FFT_SIZE, dupont.HOP_LENGTH, window)
    mel_power = librosa.feature.melspectrogram(
        S=power, sr=dupont.SAMPLE_RATE, n_mels=20, fmin=20, fmax=16_000, htk=True, norm=1
    )
    mfccs = librosa.feature.mfcc(S=np.log(mel_power + dupont.POWER_FLOOR), n_mfcc=13)[1:]
    deltas = librosa.feature.delta(mfccs, width=5, mode="nearest")
    second_deltas = librosa.feature.delta(deltas, width=5, mode="nearest")
    frequencies = librosa.fft_frequencies(sr=dupont.SAMPLE_RATE, n_fft=dupont.FFT_SIZE)
    edge_bins = np.searchsorted(frequencies, dupont.FLATNESS_EDGES)
    flatness = np.vstack(
        [
            librosa.feature.spectral_flatness(S=power[start:end], power=1, amin=dupont.POWER_FLOOR)
            for start, end in pairwise(edge_bins)
        ]
    )
    delta_moments = [
        moment(values, axis=1) for values in (deltas, second_deltas) for moment in (np.mean, np.std)
    ]
    return np.concatenate([*_compute_moments(mfccs), *delta_moments, *_compute_moments(flatness)])


def extract_sturm(path):
    windows = _split_into_windows(_load_normalized(path, sturm.SAMPLE_RATE))
    hamming_window = signal.get_window("hamming", sturm.FFT_SIZE)
    power = _compute_power(windows, sturm.FFT_SIZE, sturm.HOP_LENGTH, hamming_window, center=False)
    edge_bins = np.searchsorted(librosa.fft_frequencies(n_fft=sturm.FFT_SIZE), sturm.BAND_EDGES)
    sorted_bands = [np.sort(power[:, start:end], axis=1) for start, end in pairwise(edge_bins)]
    valleys = _compute_first_fifth_levels(sorted_bands)
    peaks = _compute_first_fifth_levels([band[:, ::-1] for band in sorted_bands])
    mel_power = librosa.feature.melspectrogram(S=power, n_mels=40, htk=True, norm=None)
    frame_features = [
        np.hstack([valleys, peaks - valleys]),
        librosa.feature.mfcc(S=np.log(mel_power + _STURM_FLOOR), n_mfcc=13),
        _compute_spectral_shape(windows, np.sqrt(power)),
    ]
    columns = [moment(values, axis=2) for values in frame_features for moment in (np.mean, np.var)]

    modulation = _compute_modulation_spectra(sorted_bands)
    octaves = np.split(np.log10(modulation), sturm.MODULATION_EDGES[1:], axis=2)
    modulation_valleys = np.array([octave.min(axis=2) for octave in octaves])
    modulation_peaks = np.array([octave.max(axis=2) for octave in octaves])
    for values in (modulation_valleys, modulation_peaks - modulation_valleys):
        columns += [values.mean(axis=0), values.std(axis=0)]
    rms = librosa.feature.rms(y=windows, **_STURM_FRAMING)
    low_energy_fraction = (rms < rms.mean(axis=2, keepdims=True)).mean(axis=2)
    flatness = stats.gmean(modulation, axis=2) / modulation.mean(axis=2)
    crest = modulation.max(axis=2) / modulation.mean(axis=2)
    return np.hstack([*columns, low_energy_fraction, flatness, crest]).ravel()


def _split_into_windows(samples):
    """Loop a short sound, or take the middle of a long one."""
    length = sturm.WINDOW_COUNT * sturm.WINDOW_LENGTH
    if len(samples) < length:
        samples = np.resize(samples, length)
    start = (len(samples) - length) // 2
    return samples[start : start + length].reshape(sturm.WINDOW_COUNT, -1)


def _compute_first_fifth_levels(bands):
    """Return the (windows, bands, frames) log mean powers of the first fifth of each band."""
    means = [band[:, : -(-band.shape[1] // 5)].mean(axis=1) for band in bands]
    return np.log10(np.stack(means, axis=1) + _STURM_FLOOR)


def _compute_spectral_shape(windows, magnitudes):
    distributions = librosa.util.normalize(magnitudes, norm=1, axis=1)
    flux = np.square(np.diff(distributions)).sum(axis=1, keepdims=True)
    return np.hstack(
        [
            librosa.feature.spectral_centroid(S=magnitudes),
            librosa.feature.spectral_rolloff(S=magnitudes),
            np.concatenate([flux[..., :1], flux], axis=2),
            sturm.FFT_SIZE * librosa.feature.zero_crossing_rate(windows, **_STURM_FRAMING),
        ]
    )


def _compute_modulation_spectra(bands):
    envelopes = np.stack([band.sum(axis=1) for band in bands], axis=1)
    envelopes -= envelopes.mean(axis=2, keepdims=True)
    spectra = fft.rfft(envelopes, _MODULATION_FFT_SIZE)[..., 1:]
    return np.abs(spectra) ** 2 / (_MODULATION_FFT_SIZE**2 / 2) + _STURM_FLOOR


def extract_echonest(path):
    samples = _load_normalized(path, echonest.SAMPLE_RATE)
    window = signal.get_window("hann", echonest.FRAME_LENGTH)
    power = _compute_power(samples, echonest.FFT_SIZE, echonest.HOP_LENGTH, window)
    masked_power = signal.lfilter(echonest.MASKING_FILTER, 1, _AUDITORY_BANK @ power)
    decibels = librosa.power_to_db(masked_power, amin=1e-6, top_db=None)
    loudness = decibels.mean(axis=0)
    starts, strengths = _detect_onsets(decibels, loudness)
    chroma_banks = {}
    segments = []
    for (start, end), strength in zip(pairwise([*starts, len(loudness)]), strengths, strict=True):
        segment_samples = samples[start * echonest.HOP_LENGTH : end * echonest.HOP_LENGTH]
        segment_loudness = loudness[start:end]
        segments.append(
            [
                *_compute_chroma(segment_samples, chroma_banks),
                *_compute_timbre(decibels[:, start:end]),
                segment_loudness.max(),
                segment_loudness.argmax() / echonest.FRAMES_PER_SECOND,
                segment_loudness[0],
                len(segment_samples) / echonest.SAMPLE_RATE,
                strength,
            ]
        )
    return _summarize_segments(np.array(segments).T)


def _detect_onsets(decibels, loudness):
    """Return the first frame of each segment, and its onset's strength from 0 to 1."""
    flux = librosa.onset.onset_strength(S=decibels, aggregate=np.sum, center=False)
    envelope = signal.convolve(flux, echonest.ONSET_WINDOW, "same")
    peaks, _ = signal.find_peaks(envelope, height=0.05 * envelope.max())
    candidates = librosa.onset.onset_backtrack(peaks, loudness) if len(peaks) else []
    starts = [0]
    strengths = [1.0]
    for start, peak in zip(candidates, peaks, strict=True):
        if (
            starts[-1] + echonest.MIN_SEGMENT_LENGTH
            <= start
            <= len(loudness) - echonest.MIN_SEGMENT_LENGTH
        ):
            starts.append(start)
            strengths.append(envelope[peak] / envelope.max())
    return starts, strengths


def _compute_chroma(samples, chroma_banks):
    """``chroma_banks`` caches the filter bank of each FFT size."""
    fft_size = max(_MIN_CHROMA_FFT_SIZE, 1 << (len(samples) - 1).bit_length())
    if fft_size not in chroma_banks:
        chroma_banks[fft_size] = echonest.build_chroma_bank(fft_size, echonest.SAMPLE_RATE).astype(
            np.float32
        )
    power = np.abs(fft.rfft(samples * np.hanning(len(samples)), fft_size)) ** 2
    return librosa.util.normalize(chroma_banks[fft_size] @ power)


def _compute_timbre(decibels):
    """Project a segment's first ten frames, and ten that are spread over the rest."""
    frame_count = decibels.shape[1]
    sustain_frames = 10 + (np.arange(10) + 0.5) / 10 * (frame_count - 10)
    frames = np.r_[:10, sustain_frames].astype(int)
    return _TIMBRE_BASIS @ decibels[:, np.minimum(frames, frame_count - 1)].ravel()


def _summarize_segments(values):
    """Return eight statistics of each row of the (29, segments) ``values``."""
    mean, deviation, skewness, kurtosis = _compute_moments(values)
    statistics = np.array(
        [
            mean,
            np.median(values, axis=1),
            deviation**2,
            values.min(axis=1),
            values.max(axis=1),
            np.ptp(values, axis=1),
            skewness,
            kurtosis,
        ]
    )
    chroma, timbre, scalars = np.hsplit(statistics, [12, 24])
    return np.concatenate([chroma, timbre, scalars.T], axis=None)
