"""FFmpeg's ``ebur128`` filter, the reference for loudness."""

import av
import numpy as np


def measure_reference_loudness(samples, rate, layout=None):
    """Return the integrated LUFS of ``samples``, of shape (sample_count[, channel_count])."""
    samples = np.asarray(samples, np.float64).reshape(len(samples), -1)
    layout = layout or f"{samples.shape[1]}c"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples).reshape(1, -1), "dbl", layout)
    frame.sample_rate = rate
    frame.pts = 0
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(sample_rate=rate, format="dbl", layout=frame.layout.name),
        graph.add("ebur128", "metadata=1"),
        graph.add("abuffersink"),
    ).configure()
    graph.push(frame)
    graph.push(None)
    values = []
    while True:
        try:
            metadata = graph.pull().metadata
        except av.EOFError:
            return values[-1]
        if "lavfi.r128.I" in metadata:
            values.append(float(metadata["lavfi.r128.I"]))
