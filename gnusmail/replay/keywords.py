"""The keywords of an archive's folders."""

from pathlib import Path

from gnusmail.core.fields import Field
from gnusmail.core.progress import Progress, no_progress
from gnusmail.engine.model.features import FeatureExtractor, installed_filters
from gnusmail.mail.archives import find_archives
from gnusmail.mining.keywords import ByFolder
from gnusmail.replay.stream import Stream, load_stream
from gnusmail.sketches.keywords import FolderKeywords


def keywords_of_path(path: Path, top: int, progress: Progress) -> ByFolder:
    """The keywords at a path. In several people's mail, a folder's name starts with its owner's."""
    archives = find_archives([path])
    return {
        f"{archive.name}/{folder}" if len(archives) > 1 else folder: words
        for archive in archives
        for folder, words in keywords_of_stream(
            load_stream(archive, min_folder_size=1), top, progress
        ).items()
    }


def keywords_of_stream(stream: Stream, top: int, progress: Progress = no_progress) -> ByFolder:
    """Each folder's best words and their weights, as the service would have them after this mail."""
    extractor = FeatureExtractor(disabled={entry.name for entry in installed_filters()} - {Field.OWN_WORDS})
    keywords = FolderKeywords()
    spellings: dict[int, str] = {}
    for key, entry in enumerate(stream.entries):
        example = extractor.example(entry.message(), key, entry.time)
        keywords.learn(example, entry.label)
        # The extractor keeps only recent spellings, and a folder's last message may be years old.
        for term in example.terms.tolist():
            if term not in spellings and (word := extractor.spell(term)):
                spellings[term] = word
        progress(key + 1, len(stream.entries))
    return {
        folder: [(spellings[term], weight) for term, weight in keywords.top(label, top)]
        for label, folder in stream.folders.items()
    }
