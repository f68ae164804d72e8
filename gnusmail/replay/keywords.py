"""The keywords of an archive's folders."""

from gnusmail.engine.model.features import FeatureExtractor, installed_filters
from gnusmail.replay.run import Progress
from gnusmail.replay.stream import Stream
from gnusmail.sketches.keywords import FIELD, FolderKeywords


def keywords_of_stream(
    stream: Stream, top: int, progress: Progress = lambda done, total: None
) -> dict[str, list[tuple[str, float]]]:
    """Each folder's best words and their weights, as the service would have them after this mail."""
    extractor = FeatureExtractor(disabled={entry.name for entry in installed_filters()} - {FIELD})
    keywords = FolderKeywords()
    spellings: dict[int, str] = {}
    for key, entry in enumerate(stream.entries):
        example = extractor.example(entry.message(), key, entry.time)
        keywords.learn(example, entry.label)
        # The extractor forgets, and a folder's last message may be years back.
        for term in example.terms.tolist():
            if term not in spellings and (word := extractor.spell(term)):
                spellings[term] = word
        progress(key + 1, len(stream.entries))
    return {
        folder: [(spellings[term], weight) for term, weight in keywords.top(label, top)]
        for label, folder in stream.folders.items()
    }
